//! The choice of device, compiler, SIMD width, order and local IDs.

use yew::prelude::*;

use super::switches;
use crate::answers::predict::intel::{Order, Rules, Settings, Setup, Signature, built};
use crate::arch::intel_devices::DEVICES;
use crate::bytes::Result;
use crate::model::Detail;
use crate::ui::hooks::typed;
use crate::ui::planners::keys::{DEVICE, LOCAL_IDS, ORDER, RULES, SIMD};
use crate::ui::route::{Navigator, Route};
use crate::ui::widgets::options_with;

const DEFAULT_DEVICE: &str = "dg2";
/// Local IDs have at most the dimensions x, y and z.
const MOST_LOCAL_IDS: u64 = 3;

/// The settings that the route asks for. Any that is missing or invalid there is taken from the
/// built kernel, or else has its default.
pub fn of_route(
    route: &Route,
    signature: &Signature,
    built: Option<&Detail>,
) -> (Settings, Result<Setup>) {
    let as_built = built
        .and_then(|detail| built::settings(&detail.module, detail.kernel.as_ref()?))
        .unwrap_or_default();
    let is_known = |name: &&str| {
        let settings = Settings {
            device: (*name).into(),
            ..Settings::default()
        };
        settings.device().is_ok()
    };
    let device = [route.get(DEVICE), &as_built.device]
        .into_iter()
        .find(is_known)
        .unwrap_or(DEFAULT_DEVICE);
    let local_ids = route.get(LOCAL_IDS).parse().ok();
    let mut settings = Settings {
        device: device.into(),
        rules: Rules::from_word(route.get(RULES)).or(as_built.rules),
        order: Order::from_word(route.get(ORDER)).unwrap_or_default(),
        simd_width: None,
        local_ids: local_ids.filter(|&count| count <= MOST_LOCAL_IDS),
        switches: switches::of_route(route),
    };
    let widths = settings
        .device()
        .map_or(&[][..], |device| device.core.simd_widths());
    let preferred_widths = [
        route.get(SIMD).parse().ok(),
        as_built.simd_width,
        signature.required_simd_width,
        widths.last().copied(),
    ];
    settings.simd_width = preferred_widths
        .into_iter()
        .flatten()
        .find(|width| widths.contains(width));
    let setup = settings.resolve(signature);
    (settings, setup)
}

pub fn draw(navigator: &Navigator, setup: &Setup) -> Html {
    let devices = DEVICES.iter().map(|device| {
        let text = format!("{}: {}", device.name, device.sold_as);
        (device.name.into(), text)
    });
    let rules = Rules::ALL
        .iter()
        .map(|rules| (rules.to_string(), format!("IGC {rules}.x")));
    let widths = setup
        .device
        .core
        .simd_widths()
        .iter()
        .map(|width| (width.to_string(), width.to_string()));
    let orders = Order::ALL
        .iter()
        .map(|order| (order.to_string(), order.word().to_uppercase()));
    let dimensions = (0..)
        .zip(["none", "x", "x, y", "x, y, z"])
        .map(|(count, text)| (format!("{count}"), text.into()));
    let width = setup.simd_width.to_string();
    let local_ids = setup.local_ids.to_string();
    html! {
        <>
            {select(navigator, "Device", DEVICE, setup.device.name, devices, &[])}
            <div class="payload-choices">
                {select(navigator, "Compiler", RULES, setup.rules.word(), rules, &[])}
                {select(navigator, "SIMD width", SIMD, &width, widths, &[])}
                {select(navigator, "Argument order", ORDER, setup.order.word(), orders, &[])}
                {select(navigator, "Local IDs", LOCAL_IDS, &local_ids, dimensions, &[])}
            </div>
        </>
    }
}

/// A choice that is kept under `key`. Making it clears the keys in `cleared`.
pub fn select(
    navigator: &Navigator,
    label: &'static str,
    key: &'static str,
    current: &str,
    options: impl IntoIterator<Item = (String, String)>,
    cleared: &'static [&'static str],
) -> Html {
    let navigator = navigator.clone();
    let onchange = move |event: Event| {
        let value = typed(&event);
        let mut changes: Vec<_> = cleared.iter().map(|&key| (key, "")).collect();
        changes.push((key, value.as_str()));
        navigator.go(&changes);
    };
    html! {
        <label class="payload-choice">
            {label}
            <select aria-label={label} {onchange}>{options_with(current, options)}</select>
        </label>
    }
}
