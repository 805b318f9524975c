//! Drawing any payload or buffer, and sharing the drawing.

mod bytes_panel;
mod dropped_dump;
mod grid;
mod highlight;
mod linked;
mod my_bytes;
mod share;
mod table;
mod value_cells;
mod view;

pub use dropped_dump::take_as_dump;
pub use linked::LinkedLayout;
pub use my_bytes::BytesPlace;
pub use view::{Layout, LayoutOwner};
