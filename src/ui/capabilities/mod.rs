//! The Capabilities view: whether the input runs on a GPU, and what each architecture can do.

mod architectures;
mod coverage;
mod direct3d;
mod matrix;
mod parts;
mod spirv;
mod uses;
mod will_it_run;

use yew::prelude::*;

use self::architectures::Architectures;
use self::coverage::CoverageTable;
pub use self::uses::{InputUses, UsesLine, uses_table};
pub use self::will_it_run::{WillItRun, use_named_table_gpu, use_verdict};
use super::state::OptionalDocumentProps;

#[component]
pub fn Capabilities(OptionalDocumentProps { open }: &OptionalDocumentProps) -> Html {
    html! {
        <>
            <WillItRun open={open.clone()} />
            if let Some(open) = open.clone() {
                <CoverageTable open={open.clone()} />
                <InputUses {open} />
            }
            <Architectures open={open.clone()} />
        </>
    }
}
