//! The parameters of a URL, and how an edit changes them. This module calls no browser API.

use std::fmt;

use cudafit_core::{
    api::EXAMPLE_QUERY,
    catalog::Catalog,
    input::{Machine, Query, form, report},
    types::InputError,
};

/// More than the number of parameters.
const MAX_LOCK_COUNT: usize = 64;
/// Both limits exceed those of the report and module parsers.
const MAX_URL_LENGTH: usize = 2_000_000;
const MAX_VALUE_COUNT: usize = 2_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageUrl {
    search: Query,
    /// Never sent to a server. A parameter here overrides the same name in `search`.
    fragment: Query,
    /// The URL exceeded a limit and was not parsed.
    exceeds_limit: bool,
}

fn has_parameter(query: &Query, name: &str) -> bool {
    query.pairs().any(|pair| pair.0 == name)
}

fn filter_parameters(query: &Query, predicate: &dyn Fn(&str) -> bool) -> Query {
    let mut kept = Query::default();
    query.pairs().filter(|pair| predicate(pair.0)).for_each(|(name, value)| kept.push(name, value));
    kept
}

fn concat_queries(mut first: Query, second: &Query) -> Query {
    second.pairs().for_each(|(name, value)| first.push(name, value));
    first
}

/// Whether setting the parameter `name` replaces the example.
fn is_question(name: &str) -> bool {
    Machine::FIELDS.contains(&name) || matches!(name, "framework" | "toolkit" | "site-profile")
}

impl PageUrl {
    /// Reads `?search#fragment`.
    pub fn parse(url: &str) -> Self {
        if url.len() > MAX_URL_LENGTH || url.split('&').count() > MAX_VALUE_COUNT {
            return Self { exceeds_limit: true, ..Self::default() };
        }
        let (search, fragment) = url.split_once('#').unwrap_or((url, ""));
        Self::new(&Query::parse(search), Query::parse(fragment)).with_locked_example_values()
    }

    fn new(search: &Query, fragment: Query) -> Self {
        Self {
            search: filter_parameters(search, &|name| !has_parameter(&fragment, name)),
            fragment,
            exceeds_limit: false,
        }
    }

    /// Locking a name on the example makes its value the embedding page's own.
    fn with_locked_example_values(mut self) -> Self {
        let locked =
            filter_parameters(&self.example(), &|name| self.locks().any(|lock| lock == name));
        self.search = concat_queries(self.search, &locked);
        self
    }

    /// The search of an embed of this view that locks `names`.
    pub fn to_embed_search(&self, names: &[&str]) -> Query {
        let mut embed = self.clone();
        embed.search.set("lock", &names.join(","));
        embed.with_locked_example_values().search
    }

    pub fn get_limit_error(&self) -> Option<InputError> {
        let noun = "values and 2 MB in a link";
        self.exceeds_limit.then(|| InputError::from_limit("link", MAX_VALUE_COUNT, noun))
    }

    /// A diagnosis is never of the example: its facts would mix with the user's own.
    pub fn is_example(&self) -> bool {
        self.fragment.is_empty()
            && !self.exceeds_limit
            && self.search.get("view") != Some("diagnose")
            && !self.search.pairs().any(|pair| is_question(pair.0))
    }

    /// The example values on display. Set up gives no advice for a framework that was not chosen.
    fn example(&self) -> Query {
        let is_setup = self.search.get("view") == Some("setup");
        let is_example = self.is_example();
        filter_parameters(&Query::parse(EXAMPLE_QUERY), &|name| {
            is_example && !(is_setup && name == "framework")
        })
    }

    /// The search and the fragment as one query, without example values.
    pub fn to_entered_query(&self) -> Query {
        concat_queries(self.search.clone(), &self.fragment)
    }

    /// The search and the fragment as one query, with the example if nothing was entered.
    pub fn to_query(&self) -> Query {
        concat_queries(self.example(), &self.to_entered_query())
    }

    pub fn is_in_fragment(&self, name: &str) -> bool {
        has_parameter(&self.fragment, name)
    }

    pub fn fragment(&self) -> &Query {
        &self.fragment
    }

    /// The names that the author of an embedding page has locked.
    pub fn locks(&self) -> impl Iterator<Item = &str> {
        self.search
            .all("lock")
            .flat_map(|names| names.split(','))
            .map(str::trim)
            .take(MAX_LOCK_COUNT)
    }

    /// Each parameter stays in the search or the fragment, and a new one goes into the search.
    /// `typed_field` counts as entered even if its value equals the example's.
    pub fn with_edit(
        &self,
        catalog: &Catalog,
        typed_field: Option<&str>,
        change: impl FnOnce(&mut Query),
    ) -> Self {
        let mut after = self.to_query();
        change(&mut after);
        let (before, example) = (self.to_query(), self.example());
        let has_new_question =
            filter_parameters(&after, &is_question) != filter_parameters(&before, &is_question);
        for (name, _) in example.pairs().filter(|pair| Some(pair.0) != typed_field) {
            if after.all(name).eq(example.all(name)) {
                after.remove(name);
            }
        }
        form::remove_stale_fields(catalog, &before, &mut after, &self.fragment);
        if has_new_question && filter_parameters(&after, &is_question).is_empty() {
            // Clearing the last field must not restore the example.
            after.push("gpu", "");
        }
        let is_typed_python = |name: &str| typed_field == Some(name) && name == form::PYTHON_FIELD;
        self.split(&after, &|name| has_parameter(&self.fragment, name) && !is_typed_python(name))
    }

    /// The URL for `after`, whose changed values come from a paste or file and so go into the
    /// fragment.
    pub fn with_private_changes(&self, after: &Query) -> Self {
        let before = self.to_entered_query();
        self.split(after, &|name| {
            has_parameter(&self.fragment, name) || !before.all(name).eq(after.all(name))
        })
    }

    fn split(&self, after: &Query, is_private: &dyn Fn(&str) -> bool) -> Self {
        let mut fragment = filter_parameters(after, is_private);
        for name in Machine::FIELDS.into_iter().filter(|name| has_parameter(&self.fragment, name)) {
            if after.get(name).is_none() {
                // An empty value stops a cleared field from being filled from the report again.
                fragment.set_all(name, after.get(report::FIELD).map(|_| ""));
            }
        }
        let mut search = filter_parameters(after, &|name| !is_private(name));
        if fragment.is_empty() && has_parameter(after, "gpu") && !has_parameter(&search, "gpu") {
            search.push("gpu", "");
        }
        Self::new(&search, fragment)
    }

    /// Returns `next` with the locked parameters of `self`.
    pub fn apply_locks(&self, mut next: Self) -> Self {
        for name in self.locks() {
            next.search.set_all(name, self.search.all(name));
            next.fragment.set_all(name, self.fragment.all(name));
        }
        next
    }

    pub fn without_locks(mut self) -> Self {
        self.search.remove("lock");
        self
    }
}

impl fmt::Display for PageUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (prefix, query) in [('?', &self.search), ('#', &self.fragment)] {
            if !query.is_empty() {
                write!(f, "{prefix}{query}")?;
            }
        }
        Ok(())
    }
}
