//! Every kind of argument in the compiler's order, with a switch for each implicit one.

use itertools::Itertools;
use yew::prelude::*;

use crate::answers::predict::intel::kinds::{IMAGE_SHAPES, Kind, Scope};
use crate::answers::predict::intel::{Settings, Setup, Signature, Switch, built};
use crate::arch::intel_payload::meaning;
use crate::model::{Detail, Kernel};
use crate::ui::planners::keys::{LOCAL_IDS, SWITCHES};
use crate::ui::route::{Navigator, Route};
use crate::ui::state::Ptr;

/// One kind gets checkboxes for at most this many of the arguments that it can belong to.
const MOST_OWNERS: usize = 64;

/// The switches that the user has set, each with whether it is on.
pub fn of_route(route: &Route) -> Vec<(Switch, bool)> {
    let parse = |text: &str| {
        let switch = text.trim_start_matches('-').parse().ok()?;
        let is_on = !text.starts_with('-');
        Some((switch, is_on))
    };
    route.get(SWITCHES).split(',').filter_map(parse).collect()
}

/// The reverse of [`of_route`].
fn route_value(switches: impl Iterator<Item = (Switch, bool)>) -> String {
    let spell = |(switch, is_on): (Switch, bool)| {
        let sign = if is_on { "" } else { "-" };
        format!("{sign}{switch}")
    };
    switches.map(spell).join(",")
}

/// The link that sets the switches and local IDs as the built kernel has them.
fn as_built_href(
    route: &Route,
    signature: &Signature,
    settings: &Settings,
    setup: &Setup,
    kernel: &Kernel,
) -> Option<String> {
    let without_switches = Settings {
        switches: Vec::new(),
        ..settings.clone()
    };
    let guessed = without_switches.resolve(signature).ok()?;
    let departures = built::switches(kernel, signature, setup)
        .into_iter()
        .filter(|(switch, is_on)| guessed.implicit.contains(switch) != *is_on);
    let switches = route_value(departures);
    let local_ids = built::local_ids(kernel, setup).to_string();
    let as_built = route.with(&[(SWITCHES, &switches), (LOCAL_IDS, &local_ids)]);
    Some(as_built.href())
}

pub fn draw(
    navigator: &Navigator,
    signature: &Signature,
    settings: &Settings,
    setup: &Setup,
    built: Option<&Ptr<Detail>>,
) -> Html {
    let built_kernel = built.and_then(|detail| detail.kernel.as_ref());
    let as_built = built_kernel
        .and_then(|kernel| as_built_href(navigator, signature, settings, setup, kernel));
    let as_guessed = navigator.with(&[(SWITCHES, ""), (LOCAL_IDS, "")]).href();
    html! {
        <section aria-label="Implicit arguments">
            <h3>{"Implicit arguments, in the compiler’s order"}</h3>
            <p>
                <a href={as_guessed}>{"Those that the code uses"}</a>
                if let Some(href) = as_built {
                    {" · "}
                    <a {href}>{"Those of the built kernel"}</a>
                }
            </p>
            <ul class="payload-kinds">
                {for setup.kinds().into_iter().map(|kind| row(navigator, kind, signature, setup))}
            </ul>
        </section>
    }
}

fn row(navigator: &Navigator, kind: &Kind, signature: &Signature, setup: &Setup) -> Html {
    let owners = kind.owners(&signature.args);
    let checkbox = |&arg: &Option<usize>| {
        let switch = Switch::new(kind.name, arg);
        let checked = setup.has(kind.name, arg);
        let navigator = navigator.clone();
        let onchange = move |_| {
            let mut switches = of_route(&navigator);
            switches.retain(|(other, _)| *other != switch);
            switches.push((switch.clone(), !checked));
            navigator.amend(&[(SWITCHES, &route_value(switches.into_iter()))]);
        };
        let owner = arg.map(|index| match &signature.args[index].name {
            Some(name) => name.clone(),
            None => format!("arg {index}"),
        });
        let label = owner
            .as_ref()
            .map(|owner| format!("{} of {owner}", kind.name));
        html! {
            <label class="code">
                <input type="checkbox" aria-label={label} {checked} {onchange} />
                {owner.unwrap_or(kind.name.into())}
            </label>
        }
    };
    let remark = match kind.scope {
        Scope::Automatic(rule) => Some(rule),
        Scope::Declared => Some("declared"),
        _ if !owners.is_empty() => None,
        Scope::EachImage => Some("needs an image"),
        Scope::EachSampler => Some("needs a sampler"),
        _ => Some("needs a pointer"),
    };
    let title = match kind.name {
        "IMAGE" | "BINDLESS_IMAGE" => Some(format!("By shape: {}", IMAGE_SHAPES.join(", "))),
        _ => kind.slot.and_then(meaning).map(String::from),
    };
    html! {
        <li {title}>
            if kind.scope != Scope::Kernel {
                <span class="code">{kind.name}</span>
            }
            {for owners.iter().take(MOST_OWNERS).map(checkbox)}
            if let Some(remark) = remark {
                <span class="quiet">{remark}</span>
            }
            if let Some(token) = kind.token {
                <small class="quiet">{format!("DATA_PARAMETER_{token}")}</small>
            }
        </li>
    }
}
