//! The URL is the page's only state. `url-store.js` holds it, and each module parses it into signals.

mod page_url;
mod undo;

use std::sync::Arc;

use cudafit_core::{
    catalog::Catalog,
    input::{
        Inputs, Machine, Query, form,
        report::{self, Report},
        site,
    },
    types::{InputError, Installer},
};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use self::{page_url::PageUrl, undo::Undo};

/// Input debounce delay in milliseconds.
const DEBOUNCE_DELAY: u32 = 250;

#[wasm_bindgen]
extern "C" {
    /// The class in `url-store.js`.
    pub type UrlStore;

    /// The current `?search#fragment`.
    #[wasm_bindgen(method, getter)]
    fn url(this: &UrlStore) -> String;

    #[wasm_bindgen(method, getter, js_name = historyState)]
    fn history_state(this: &UrlStore) -> JsValue;

    #[wasm_bindgen(method)]
    fn navigate(this: &UrlStore, url: &str, history_state: JsValue, adds_entry: bool);

    /// `listener` gets the URL, the history state, and whether Back or Forward made the change.
    #[wasm_bindgen(method)]
    fn subscribe(this: &UrlStore, listener: JsValue);
}

/// Parses the machine of a query. The first module's parser ignores the site profile, whose TOML
/// parser is only in `views`.
pub type MachineParser = fn(&Catalog, &Query) -> Result<Machine, InputError>;

/// Every method that reads the URL is reactive.
#[derive(Clone, Copy)]
pub struct UrlState {
    catalog: StoredValue<Arc<Catalog>>,
    store: StoredValue<UrlStore, LocalStorage>,
    url: RwSignal<PageUrl>,
    query: Memo<Query>,
    machine: Memo<Result<Machine, InputError>>,
    /// A memo of its own, since every control reads it and it rarely changes.
    locks: Memo<Vec<String>>,
    undo: RwSignal<Option<Undo>>,
    /// The field whose consecutive edits share the newest history entry.
    edited_field: StoredValue<Option<&'static str>>,
    debounce_timer: StoredValue<Option<Timeout>, LocalStorage>,
}

pub fn use_url_state() -> UrlState {
    expect_context()
}

impl UrlState {
    pub fn new(catalog: Arc<Catalog>, store: UrlStore, parse_machine: MachineParser) -> Self {
        let catalog = StoredValue::new(catalog);
        let url = RwSignal::new(PageUrl::parse(&store.url()));
        let query = Memo::new(move |_| url.with(PageUrl::to_query));
        let machine = Memo::new(move |_| match url.with(PageUrl::get_limit_error) {
            Some(error) => Err(error),
            None => parse_machine(&catalog.read_value(), &query.read()),
        });
        let state = Self {
            catalog,
            url,
            query,
            machine,
            locks: Memo::new(move |_| url.read().locks().map(str::to_owned).collect()),
            undo: RwSignal::new(Undo::from_history_state(store.history_state())),
            store: StoredValue::new_local(store),
            edited_field: StoredValue::new(None),
            debounce_timer: StoredValue::new_local(None),
        };
        let listener = move |url: String, history_state, is_traversal| {
            if is_traversal {
                state.debounce_timer.set_value(None);
                state.edited_field.set_value(None);
            }
            state.url.set(PageUrl::parse(&url));
            state.undo.set(Undo::from_history_state(history_state));
        };
        let listener = Closure::<dyn Fn(String, JsValue, bool)>::new(listener);
        state.store.read_value().subscribe(listener.into_js_value());
        state
    }

    /// The search and the fragment as one query.
    pub fn query(self) -> Memo<Query> {
        self.query
    }

    /// The machine bar shows the error, so a view only has to omit its answer.
    pub fn machine(self) -> Memo<Result<Machine, InputError>> {
        self.machine
    }

    /// The value of the parameter `name`, or an empty string.
    pub fn value(self, name: &'static str) -> Memo<String> {
        Memo::new(move |_| self.query.with(|query| query.get(name).unwrap_or_default().to_owned()))
    }

    pub fn values(self, name: &'static str) -> Memo<Vec<String>> {
        Memo::new(move |_| self.query.with(|query| query.all(name).map(str::to_owned).collect()))
    }

    /// The reports in the URL. They are decoded only when they change.
    pub fn reports(self) -> Memo<Result<Vec<Report>, InputError>> {
        let packed = self.values(report::FIELD);
        Memo::new(move |_| {
            let mut fragment = Query::default();
            fragment.set_all(report::FIELD, packed.read().iter());
            form::read_reports(&self.catalog.read_value(), &fragment)
        })
    }

    /// The fields, the reports and the site profile, merged as the binary merges its flags.
    pub fn inputs(self) -> Memo<Result<Inputs, InputError>> {
        let reports = self.reports();
        Memo::new(move |_| {
            self.machine.read().as_ref().map_err(Clone::clone)?;
            let (query, url) = (self.query.read(), self.url.read());
            form::merge_inputs(&self.catalog.read_value(), &query, url.fragment(), reports.get()?)
        })
    }

    /// The name of the installer in effect, with the default applied.
    pub fn installer(self) -> Signal<String> {
        Signal::derive(move || {
            let given = self.query.read().parse_value::<Installer>("installer");
            given.ok().flatten().unwrap_or_default().to_string()
        })
    }

    pub fn is_enabled(self, name: &str) -> bool {
        self.query.with(|query| query.is_enabled(name))
    }

    /// Whether the URL has a report or a site profile, whose parsers are only in `views`.
    pub fn has_context(self) -> bool {
        self.query.with(|query| query.get(report::FIELD).or(query.get(site::FIELD)).is_some())
    }

    /// Whether the machine and the framework are the example's.
    pub fn is_example(self) -> bool {
        self.url.with(PageUrl::is_example)
    }

    /// Whether the embedding page has locked the parameter `name`.
    pub fn is_locked(self, name: &str) -> bool {
        self.locks.read().iter().any(|locked| locked == name)
    }

    /// The preset of an embed that locks `names`. It holds nothing of the fragment.
    pub fn to_embed_search(self, names: &[&str]) -> Query {
        self.url.with(|url| url.to_embed_search(names))
    }

    /// Whether the fragment has `name`, even with an empty value.
    pub fn is_in_fragment(self, name: &str) -> bool {
        self.url.read().is_in_fragment(name)
    }

    pub fn has_fragment(self) -> bool {
        !self.url.read().fragment().is_empty()
    }

    /// The user input that the latest edit discarded, as a list in words.
    pub fn discarded(self) -> Option<String> {
        self.undo.get().map(|undo| undo.discarded)
    }

    /// Restores the URL from before the edit that `discarded` describes.
    pub fn undo(self) {
        if let Some(undo) = self.undo.get_untracked() {
            self.edited_field.set_value(None);
            self.publish_url(&PageUrl::parse(&undo.previous_url), true, None);
        }
    }

    /// Returns the link to the result of `change`, with nothing locked.
    pub fn get_href(self, change: impl FnOnce(&mut Query)) -> String {
        let edited = self.url.read().with_edit(&self.catalog.read_value(), None, change);
        format!("./{}", edited.without_locks())
    }

    /// Whether `change` leaves every locked parameter unchanged.
    pub fn allows_edit(self, change: impl FnOnce(&mut Query)) -> bool {
        if self.locks.read().is_empty() {
            return true;
        }
        let url = self.url.read();
        let next = url.with_edit(&self.catalog.read_value(), None, change);
        url.apply_locks(next.clone()) == next
    }

    /// Changes any parameters, as one history entry.
    pub fn edit(self, change: impl FnOnce(&mut Query)) {
        self.apply_edit(None, change);
    }

    /// Like `edit`, for values read from a paste or file: those that change go into the fragment.
    pub fn edit_fragment(self, change: impl FnOnce(&mut Query)) {
        self.navigate_with_undo(self.with_fragment_edit(change), None);
    }

    /// Like `edit_fragment`, for a `change` that can fail and lists what it discards. Consecutive
    /// changes with the same `field` are one history entry.
    pub fn try_edit_fragment(
        self,
        field: Option<&'static str>,
        change: impl FnOnce(&mut Query) -> Result<Vec<String>, InputError>,
    ) -> Result<(), InputError> {
        let mut discarded = Ok(Vec::new());
        let next = self.with_fragment_edit(|query| discarded = change(query));
        discarded.map(|discarded| self.navigate(next, field, &discarded))
    }

    /// Adds to the fragment what follows from the URL itself, such as the GPUs of a site profile.
    /// This is not a user action, so it adds no history entry.
    pub fn amend_fragment(self, change: impl FnOnce(&mut Query)) {
        self.publish_url(&self.with_fragment_edit(change), false, self.undo.get_untracked());
    }

    /// An empty `value` removes the parameter.
    pub fn set(self, name: &str, value: &str) {
        self.edit(|query| query.set(name, value));
    }

    /// Like `edit`, but consecutive changes to one `field` are one history entry.
    pub fn update_field(self, field: &'static str, change: impl FnOnce(&mut Query)) {
        self.apply_edit(Some(field), change);
    }

    /// Calls `update_field` after `DEBOUNCE_DELAY`, unless another call replaces this one.
    pub fn update_debounced(self, field: &'static str, change: impl FnOnce(&mut Query) + 'static) {
        let timer = Timeout::new(DEBOUNCE_DELAY, move || self.update_field(field, change));
        self.debounce_timer.set_value(Some(timer));
    }

    /// Calls `update_field` at once. The next change to `field` adds a history entry.
    pub fn commit_field(self, field: &'static str, change: impl FnOnce(&mut Query)) {
        self.debounce_timer.set_value(None);
        self.update_field(field, change);
        self.edited_field.set_value(None);
    }

    fn apply_edit(self, field: Option<&'static str>, change: impl FnOnce(&mut Query)) {
        let next = self.url.get_untracked().with_edit(&self.catalog.get_value(), field, change);
        self.navigate_with_undo(next, field);
    }

    fn with_fragment_edit(self, change: impl FnOnce(&mut Query)) -> PageUrl {
        let url = self.url.get_untracked();
        let mut after = url.to_entered_query();
        change(&mut after);
        url.with_private_changes(&after)
    }

    fn navigate_with_undo(self, next: PageUrl, field: Option<&'static str>) {
        let current = self.url.get_untracked();
        let next = current.apply_locks(next);
        let (before, after) = (current.to_entered_query(), next.to_entered_query());
        self.navigate(next, field, &form::list_discarded(&before, &after, field));
    }

    fn navigate(self, next: PageUrl, field: Option<&'static str>, discarded: &[String]) {
        let current = self.url.get_untracked();
        let next = current.apply_locks(next);
        if next != current {
            let is_same_field = field.is_some() && self.edited_field.get_value() == field;
            self.edited_field.set_value(field);
            let previous_undo = self.undo.get_untracked().filter(|_| is_same_field);
            let undo = Undo::new(discarded, current.to_string()).or(previous_undo);
            self.publish_url(&next, !is_same_field, undo);
        }
    }

    fn publish_url(self, url: &PageUrl, adds_entry: bool, undo: Option<Undo>) {
        let history_state = Undo::to_history_state(undo);
        self.store.read_value().navigate(&url.to_string(), history_state, adds_entry);
    }
}

/// Sets the value of `name` at `index`, or appends it. An empty `value` removes that value.
pub fn set_value_at(query: &mut Query, name: &str, index: usize, value: &str) {
    let mut values: Vec<String> = query.all(name).map(str::to_owned).collect();
    match values.get_mut(index) {
        Some(old) => *old = value.trim().to_owned(),
        None => values.push(value.trim().to_owned()),
    }
    values.retain(|value| !value.is_empty());
    query.set_all(name, values);
}
