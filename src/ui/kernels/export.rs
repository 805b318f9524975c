//! Exporting the filtered table as CSV or Markdown.

use gloo::timers::future::TimeoutFuture;
use web_sys::Blob;
use yew::prelude::*;

use crate::answers::catalog::Table;
use crate::bytes::Result;
use crate::export::{csv, markdown};
use crate::ui::state::{OpenDocument, Ptr, use_actions};
use crate::ui::widgets::CopyButton;
use crate::web::blob_writer::BlobWriter;

/// CSV is written in batches of this many rows, so that the page responds in between.
const RECORDS_AT_ONCE: usize = 8192;

#[derive(Properties, PartialEq)]
pub struct ExportButtonsProps {
    pub open: OpenDocument,
    pub table: Ptr<Table>,
}

#[component]
pub fn ExportButtons(ExportButtonsProps { open, table }: &ExportButtonsProps) -> Html {
    let actions = use_actions();
    let as_markdown = {
        let open = open.clone();
        let table = table.clone();
        move |()| {
            Ok(markdown::kernels(
                &open.input.name,
                &open.session().catalog,
                &table,
            ))
        }
    };
    let is_whole = open.session().is_done() && open.code_progress().is_none();
    let open = open.clone();
    let table = table.clone();
    let onclick = move |_| {
        let open = open.clone();
        let table = table.clone();
        actions.save(format!("{}.csv", open.input.name), async move {
            Some(as_csv(&open, &table).await)
        });
    };
    html! {
        if is_whole {
            <span class="actions">
                <button class="button" {onclick}>{"Save CSV"}</button>
                <CopyButton label="Copy Markdown" text={as_markdown} />
            </span>
        }
    }
}

async fn as_csv(open: &OpenDocument, table: &Table) -> Result<Blob> {
    let records = csv::Records::new(&open.session().catalog);
    let mut out = BlobWriter::default();
    csv::write_header(open.session().catalog.is_code_read(), &mut out)?;
    for batch in table.kernels().collect::<Vec<_>>().chunks(RECORDS_AT_ONCE) {
        TimeoutFuture::new(0).await;
        records.write(&open.session().catalog, batch.iter().copied(), &mut out)?;
    }
    out.finish()
}
