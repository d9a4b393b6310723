//! What an edit discarded. It is stored in `history.state`, so it survives Back and a reload.

use js_sys::Array;
use wasm_bindgen::{JsCast, JsValue};

#[derive(Clone)]
pub struct Undo {
    /// The discarded user input, as a list in words.
    pub discarded: String,
    /// The `?search#fragment` from before the edit.
    pub previous_url: String,
}

impl Undo {
    /// `None` if `discarded` is empty.
    pub fn new(discarded: &[String], previous_url: String) -> Option<Self> {
        (!discarded.is_empty()).then(|| Self { discarded: discarded.join(", "), previous_url })
    }

    pub fn from_history_state(state: JsValue) -> Option<Self> {
        let pair: Array = state.dyn_into().ok()?;
        Some(Self { discarded: pair.get(0).as_string()?, previous_url: pair.get(1).as_string()? })
    }

    pub fn to_history_state(undo: Option<Self>) -> JsValue {
        undo.map_or(JsValue::NULL, |undo| {
            Array::of2(&undo.discarded.into(), &undo.previous_url.into()).into()
        })
    }
}
