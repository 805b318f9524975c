//! Opening the file that `?url=` names, and saying where it comes from.

use yew::prelude::*;

use super::route::use_navigator;
use super::state::{Actions, use_actions};
use super::widgets::error_notice;
use crate::web::address::{self, Look};
use crate::web::input::PickedInput;

const MAIN_PAGE: &str = "index.html";
const REMOTE_PAGE: &str = "remote.html";

#[derive(Properties, PartialEq)]
pub struct HostedProps {
    pub onopen: Callback<PickedInput>,
    /// Redraws the notice when another input has taken `?url=` out of the address.
    pub has_url: bool,
}

#[component]
pub fn Hosted(props: &HostedProps) -> Html {
    let actions = use_actions();
    let actions = Actions {
        open: props.onopen.clone(),
        ..actions
    };
    // The links below hold the route, so they must be redrawn when it changes.
    let _navigator = use_navigator();
    let file = address::hosted_file();
    let is_remote = address::is_remote();
    use_effect_with((), move |()| {
        if let Some(Ok(file)) = address::hosted_file()
            && (is_remote || file.other_host.is_none())
        {
            actions.open_later(async move {
                PickedInput::from_url(file.name, &file.url).await.map(Some)
            });
        }
    });

    let notice = match &file {
        Some(Err(reason)) => error_notice(format!("Cannot open that: {reason}.")),
        Some(Ok(file)) => host_notice(file.other_host.as_deref()),
        None => host_notice(None),
    };
    let own_page = if is_remote { REMOTE_PAGE } else { MAIN_PAGE };
    html! {
        <div class="alerts">
            {notice}
            if address::is_embedded() {
                <a class="escape" target="_blank" href={address::link(own_page, Look::Whole)}>
                    {"Open in kernscope ↗"}
                </a>
            }
        </div>
    }
}

/// Says which of the site's two pages takes which files, where that matters.
fn host_notice(other_host: Option<&str>) -> Html {
    if address::is_remote() {
        return html! {
            <p class="notice">
                if let Some(host) = other_host {
                    {"This file comes from "}
                    <strong>{host}</strong>
                    {". "}
                }
                if !address::is_embedded() {
                    {"This page can reach other hosts, so it takes no files of yours. For those, use "}
                    <a href={MAIN_PAGE}>{"the main page"}</a>
                    {"."}
                }
            </p>
        };
    }
    let Some(host) = other_host else {
        return Html::default();
    };
    html! {
        <p class="notice" role="alert">
            {"This page contacts no other host, which keeps your own files private. "}
            <a href={address::link(REMOTE_PAGE, Look::current())}>
                {format!("Open the file from {host} on a separate page")}
            </a>
        </p>
    }
}
