//! Finds a term of the glossary.

use crate::{
    catalog::{Catalog, releases::Term},
    types::{
        InputError, LookupError,
        text::{excerpt, find_nearest},
    },
};

/// Returns the term `id`, which is the value of the input `term`.
pub fn find_term<'a>(catalog: &'a Catalog, id: &str) -> Result<&'a Term, InputError> {
    let terms = &catalog.release_tables().terms;
    terms.iter().find(|term| term.id.eq_ignore_ascii_case(id)).ok_or_else(|| {
        let choices = find_nearest(id, terms.iter().map(|term| term.id.as_str()), 3);
        InputError::new("term", id, LookupError::UnknownTerm(excerpt(id))).with_choices(choices)
    })
}
