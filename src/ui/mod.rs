//! The page, in yew. It parses nothing itself: it shows the catalog, and asks a worker for anything
//! more.

mod app;
mod capabilities;
mod compare;
mod described_gpu;
mod detail;
mod diagnostics;
mod drafts;
mod header;
mod hooks;
mod hosted;
mod inputs;
mod kernels;
mod layout;
mod menu;
mod name;
mod next_step;
mod offer;
mod overview;
mod pipeline;
mod planners;
mod queries;
mod rehearsal;
mod route;
mod route_owner;
mod samples;
mod selection;
mod start;
mod state;
mod table_links;
mod view;
mod waits;
mod widgets;

pub fn start() {
    let Some(root) = gloo::utils::document().get_element_by_id("app") else {
        return;
    };
    let is_embedded = crate::web::address::is_embedded();
    route_owner::claim_first_entry();
    root.set_inner_html("");
    root.set_class_name(if is_embedded { "embedded" } else { "" });
    yew::Renderer::<app::App>::with_root(root).render();
}
