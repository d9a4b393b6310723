//! Rewrites the table of conda-forge packages: micromamba's solutions, and estimates where the
//! index cannot solve. No row is carried over, so a measurement replaces an earlier estimate.

mod accuracy;
mod complete;
mod environment;
mod estimate;
mod index;
mod package;
mod plans;
mod release;
mod store;
mod tables;

use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use cudafit_core::{
    catalog::{
        Catalog, DataFiles,
        graphs::{PLATFORMS, Recipes, is_in_series},
    },
    types::{CudaVersion, Ecosystem, Platform},
};

use self::{
    complete::Completer,
    estimate::{Estimator, TEMPLATE_PLATFORM, convert_name},
    index::{Index, PackageSet},
    package::Spec,
    store::Store,
};
use crate::{
    solvers::conda::USUAL_GLIBC,
    support::{capture_stdout, compile_catalog, get_current_date, get_workspace_root},
    tools::MICROMAMBA,
};

/// What a filter leaves out is taken from the responses of an earlier refresh, if they are cached.
#[derive(clap::Args, Default)]
pub struct Args {
    /// Solve again only for this platform
    #[arg(long)]
    platform: Option<Platform>,
    /// Solve again only the releases that match this, such as 12.9
    #[arg(long, conflicts_with = "plans")]
    release: Option<String>,
    /// Solve again only the plans of these frameworks, or of all if none is named
    #[arg(long, num_args = 0.., value_name = "FRAMEWORK")]
    plans: Option<Vec<String>>,
    /// Write the tables even if this index solves fewer trees than they hold
    #[arg(long)]
    force: bool,
    /// Write nothing, and print the error of estimating the trees that micromamba solves
    #[arg(long)]
    check_estimates: bool,
}

struct Refresh<'a> {
    catalog: &'a Catalog,
    completer: Completer<'a>,
    store: Store,
}

/// Parses the specs of a command line, which are separated by spaces.
fn parse_requirements(specs: &str) -> Result<Vec<Rc<Spec>>> {
    specs.split(' ').map(|text| Spec::from_requirement(&text.parse()?)).collect()
}

pub fn run(args: Args) -> Result<()> {
    let catalog = &compile_catalog()?;
    if let Some(platform) = args.platform.map(Platform::package_platform) {
        ensure!(PLATFORMS.contains(&platform), "conda-forge has no CUDA packages for {platform}");
    }
    let get_name = |name: &String| {
        let framework = catalog.find_framework(name);
        framework
            .map(|it| it.name.clone())
            .with_context(|| format!("`{name}` is not in the catalog"))
    };
    let frameworks = args.plans.iter().flatten().map(get_name).collect::<Result<Vec<_>>>()?;
    let files = DataFiles::from_directory(&get_workspace_root().join("data"))?;
    let recipes = Recipes::from_files(&files).map_err(|errors| anyhow!("{}", errors[0]))?;
    let (estimator, mut index) = (Estimator::new(recipes)?, Index::open()?);
    let version = capture_stdout(MICROMAMBA.create_command()?.arg("--version"))?;
    let source = format!("measured: micromamba {} on {}", version.trim(), get_current_date());
    let completer = Completer::new(catalog, &mut index, &estimator);
    let mut refresh = Refresh { catalog, completer, store: Store::new(source) };
    if args.check_estimates {
        return refresh.print_estimate_errors();
    }
    for platform in PLATFORMS {
        refresh.add_platform(platform, &args, &frameworks)?;
    }
    if !args.force {
        refresh.store.check_coverage()?;
    }
    refresh.store.write_tables()
}

impl Refresh<'_> {
    /// `frameworks` are the names in `args.plans`.
    fn add_platform(
        &mut self,
        platform: Platform,
        args: &Args,
        frameworks: &[String],
    ) -> Result<()> {
        let is_selected = args.platform.is_none_or(|it| it.package_platform() == platform);
        let selects_releases = is_selected && args.plans.is_none();
        let selects_plans = is_selected && args.release.is_none();
        self.completer.index.accepts_old_responses = !is_selected;
        self.load_stored_names(platform)?;
        for release in self.list_releases()? {
            let matches = args.release.as_deref().is_none_or(|it| is_in_series(it, &release));
            self.completer.index.accepts_old_responses = !(selects_releases && matches);
            self.add_release(platform, &release)?;
        }
        self.completer.index.accepts_old_responses = !selects_releases;
        self.add_old_toolkits(platform)?;
        self.completer.index.accepts_old_responses = !(selects_releases && selects_plans);
        self.add_host_packages(platform)?;
        self.add_cudnn_versions(platform)?;
        for plan in plans::list_plans(self.catalog, platform) {
            let matches = frameworks.is_empty() || frameworks.contains(&plan.build().framework);
            self.completer.index.accepts_old_responses = !(selects_plans && matches);
            self.add_plan(&plan)?;
        }
        Ok(())
    }

    /// Searches for the packages of the stored table at once, which is faster than one at a time.
    fn load_stored_names(&mut self, platform: Platform) -> Result<()> {
        let repository = self.catalog.get_repository(Ecosystem::Conda);
        let convert = |name: &str| convert_name(name, TEMPLATE_PLATFORM, platform);
        let stored = repository.packages.iter().filter(|package| !package.releases.is_empty());
        let names: Vec<_> = stored.map(|package| convert(&package.name)).collect();
        self.completer.index.load_names(platform, names.iter().map(String::as_str))
    }

    /// Returns micromamba's solution of `specs`, which are separated by spaces, if there is one.
    fn solve_specs(
        &mut self,
        platform: Platform,
        cuda: CudaVersion,
        specs: &str,
    ) -> Result<Option<PackageSet>> {
        if !self.completer.index.has_matches(platform, &parse_requirements(specs)?)? {
            return Ok(None);
        }
        let specs: Vec<_> = specs.split(' ').map(String::from).collect();
        self.completer.index.solve_specs(&specs, platform, USUAL_GLIBC, cuda)
    }
}
