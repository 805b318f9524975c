//! What a layout's grid and table share: the map, and which of its fields are highlighted.

use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use crate::answers::layout::ByteMap;
use crate::answers::values::Values;
use crate::ui::state::Ptr;

#[derive(Clone, Properties, PartialEq)]
pub struct HighlightProps {
    pub map: Ptr<ByteMap>,
    /// The user's dump, laid over the map.
    pub values: Option<Ptr<Values>>,
    /// The fields that are chosen.
    pub chosen: Range<usize>,
    /// The fields under the pointer.
    pub hovered: Range<usize>,
    /// The fields that differ from another build's, sorted.
    pub changed: Rc<[usize]>,
    pub onchoose: Callback<usize>,
    pub onhover: Callback<Option<usize>>,
}

impl HighlightProps {
    pub fn classes(&self, field: usize) -> Classes {
        classes!(
            self.chosen.contains(&field).then_some("chosen"),
            self.changed.binary_search(&field).ok().map(|_| "changed"),
            self.hovered.contains(&field).then_some("hovered")
        )
    }
}
