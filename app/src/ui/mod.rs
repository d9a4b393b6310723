//! The components that all views share. `public/styles/components.css` styles them.

mod command;
mod error_message;
mod fields;
mod lazy;
mod link;
mod table;
mod verdict;

pub use command::{CodeFile, Command, Commands, CopyButton, Download};
pub use error_message::ErrorMessage;
pub use fields::{
    Options, RadioGroup, SelectField, Switch, TextField, bind_input, render_select, to_options,
};
pub use lazy::{LazyDetails, OnDemand, Part};
pub use link::{GlossaryLink, Link};
pub use table::{ScrollContainer, Sort, SortHeader};
pub use verdict::{Findings, Headline, Sources, StatusBadge};
