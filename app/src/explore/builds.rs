//! Each framework's builds, as a grid of versions against CUDA versions.

use std::{sync::Arc, time::Duration};

use cudafit_core::{
    api::{self, Advice, Grid, GridCell, GridRow},
    catalog::{Build, Framework},
    input::Query,
    types::{BuildLabel, Ecosystem, Installer, ReleaseLabel, Status},
};
use leptos::prelude::*;

use super::{InstallQuery, answer, tile::Tile};
use crate::{
    catalog::use_catalog,
    ui::{RadioGroup, ScrollContainer, StatusBadge, to_options},
    url_state::{set_value_at, use_url_state},
};

const SELECTED_BUILD: &str = "build";
const STATUSES: [Status; 4] = [Status::Works, Status::Limited, Status::Unknown, Status::Fails];

#[component]
pub fn Builds(
    install_query: Memo<Option<InstallQuery>>,
    advice: Memo<Option<Advice>>,
) -> impl IntoView {
    let url_state = use_url_state();
    let planned =
        Memo::new(move |_| advice.read().as_ref().map_or_default(|it| it.plan.builds().to_vec()));
    let from = url_state.value("from");
    let ecosystem = Memo::new(move |_| match from.read().as_str() {
        "pip" => Ecosystem::Pip,
        "conda-forge" => Ecosystem::Conda,
        _ if planned.read().iter().any(Build::is_wheel) => Ecosystem::Pip,
        _ => install_query.get().map_or_default(|it| it.request.installer).ecosystem(),
    });
    let ecosystem_name = Signal::derive(move || match ecosystem.get() {
        Ecosystem::Pip => "pip".to_owned(),
        Ecosystem::Conda => "conda-forge".to_owned(),
    });
    let install_query = Memo::new(move |_| {
        let (mut install_query, ecosystem) = (install_query.get()?, ecosystem.get());
        if install_query.request.installer.ecosystem() != ecosystem {
            install_query.request.installer = Installer::from_ecosystem(ecosystem);
        }
        Some(install_query)
    });
    let frameworks = Memo::new(move |_| {
        let packages = install_query.get().map_or_default(|it| it.request.frameworks);
        packages.into_iter().map(|package| package.framework).collect::<Vec<_>>()
    });
    let selected = url_state.value(SELECTED_BUILD);
    let render_section = move |(index, framework)| {
        let (framework, install_query) =
            (StoredValue::new(framework), defer_until_painted(install_query));
        Section { framework, index, install_query, planned, selected }.render()
    };
    let ecosystems = to_options(["conda-forge", "pip"].map(|name| (name, name)));
    view! {
        <section aria-label="Builds">
            <h2>"Builds" <small class="muted">"version against CUDA; pick one for its reasons and its command"</small></h2>
            <div class="row">
                <RadioGroup name="from" label="Builds from" options=ecosystems current=ecosystem_name />
                <span class="row key">
                    {STATUSES.map(|status| view! { <StatusBadge status /> })}
                    <small class="muted">"★ in the plan above"</small>
                </span>
            </div>
            {move || frameworks.get().into_iter().enumerate().map(render_section).collect_view()}
        </section>
    }
}

/// Follows `value` in a separate task, after the frame that shows its change has been painted. The
/// grids then delay neither the answer above them nor the next keystroke.
fn defer_until_painted(value: Memo<Option<InstallQuery>>) -> Memo<Option<InstallQuery>> {
    let deferred = RwSignal::new(value.get_untracked());
    // The grid may have been unmounted by then.
    let update = move || drop(value.try_get_untracked().map(|current| deferred.try_set(current)));
    Effect::new(move |_| {
        value.with(|_| request_animation_frame(move || set_timeout(update, Duration::ZERO)));
    });
    Memo::new(move |_| deferred.get())
}

fn format_title(cell: &GridCell) -> String {
    let release =
        ReleaseLabel { title: cell.framework.title.clone(), version: cell.version.clone() };
    BuildLabel { release, cuda: Some(cell.cuda.into()) }.to_string()
}

/// One framework's grid.
#[derive(Clone, Copy)]
struct Section {
    framework: StoredValue<Arc<Framework>>,
    /// The index of `framework` in the request.
    index: usize,
    install_query: Memo<Option<InstallQuery>>,
    planned: Memo<Vec<Build>>,
    selected: Memo<String>,
}

impl Section {
    fn reasons_id(self) -> String {
        format!("build-reasons-{}", self.index)
    }

    fn render(self) -> AnyView {
        let catalog = use_catalog();
        let grid = Memo::new(move |_| {
            let install_query = self.install_query.get()?;
            let (machine, framework) = (install_query.get_machine(), self.framework.get_value());
            let ecosystem = install_query.request.installer.ecosystem();
            Some(api::build_grid(&catalog, machine, &framework, ecosystem))
        });
        // These two determine the rows and columns. Any other change updates single tiles.
        let layout_key = Memo::new(move |_| {
            grid.read().as_ref().map(|grid| (grid.summary.platform, grid.summary.ecosystem))
        });
        let render_table = move || {
            layout_key.get()?;
            let initial = grid.get_untracked().filter(|initial| !initial.rows.is_empty())?;
            Some(self.render_table(&initial, grid))
        };
        let summary = move || grid.read().as_ref().map(|grid| grid.summary.to_string());
        let render_selected = move || {
            let (grid, selected) = (grid.read(), self.selected.read());
            let mut cells = grid.as_ref().filter(|_| !selected.is_empty())?.cells();
            self.render_reasons(cells.find(|cell| *selected == cell.to_framework_value())?)
        };
        view! {
            <p>{summary}</p>
            <div class="builds">{render_table}</div>
            <div id=self.reasons_id() aria-live="polite">{render_selected}</div>
        }
        .into_any()
    }

    fn render_table(self, initial: &Grid, grid: Memo<Option<Grid>>) -> AnyView {
        let ecosystem = initial.summary.ecosystem;
        let get_state = move |cell: &GridCell| {
            let is_same = |build: &Build| {
                (&build.framework, &build.version, build.cuda, build.ecosystem)
                    == (&cell.framework.name, &cell.version, Some(cell.cuda), ecosystem)
            };
            (self.planned.read().iter().any(is_same), cell.clone())
        };
        let mut tiles = Vec::new();
        let mut render_tile = |cell: &GridCell| {
            let tile = ArcRwSignal::new(untrack(|| get_state(cell)));
            tiles.push(tile.clone());
            move || self.render_tile(tile.get())
        };
        let render_row = |row: &GridRow| {
            let render_cell =
                |cell: &Option<GridCell>| view! { <td>{cell.as_ref().map(&mut render_tile)}</td> };
            let cells = row.cells.iter().map(render_cell).collect_view();
            view! { <tr><th scope="row">{row.version.to_string()}</th>{cells}</tr> }
        };
        let render_heading = |cuda: &_| view! { <th scope="col">{ToString::to_string(cuda)}</th> };
        let headings = initial.columns.iter().map(render_heading).collect_view();
        let body = initial.rows.iter().map(render_row).collect_view();
        // One effect for all tiles: Leptos takes quadratic time for many subscribers of one value.
        Effect::new(move || {
            for (tile, cell) in tiles.iter().zip(grid.read().iter().flat_map(Grid::cells)) {
                let state = get_state(cell);
                if *tile.read_untracked() != state {
                    tile.set(state);
                }
            }
        });
        let title = initial.summary.title.clone();
        view! {
            <ScrollContainer label=format!("{title} builds")>
                <table>
                    <thead><tr><th scope="col">{title} " \\ CUDA"</th>{headings}</tr></thead>
                    <tbody>{body}</tbody>
                </table>
            </ScrollContainer>
        }
        .into_any()
    }

    fn render_tile(self, (is_planned, cell): (bool, GridCell)) -> impl IntoView {
        let text = if is_planned { "★" } else { "" }.to_owned();
        let (value, title) = (cell.to_framework_value(), format_title(&cell));
        view! { <Tile group=(SELECTED_BUILD, self.selected) value status=cell.status title text is_planned reasons_id=self.reasons_id() /> }
    }

    fn render_reasons(self, cell: &GridCell) -> Option<AnyView> {
        let install_query = self.install_query.get()?;
        let plan = cell.plan(&use_catalog(), install_query.get_machine(), &install_query.request);
        let (value, installer) = (cell.to_framework_value(), install_query.request.installer);
        let pin_build = move |query: &mut Query| {
            set_value_at(query, "framework", self.index, &value);
            query.set("installer", installer.name());
            query.remove("toolkit");
        };
        let action = (plan.verdict.status.is_usable())
            .then(|| answer::render_action("Use this build in the plan".into(), pin_build));
        let card = view! {
            <section class="card picked" aria-label=format_title(cell)>
                {answer::render_headline(&plan)} {answer::render_reasons(&plan)}
                {answer::render_install(&plan)} {action}
            </section>
        };
        Some(card.into_any())
    }
}
