//! Occupancy in the Resources tab: the answer for a launch that the user can change, and a chart
//! over its size.

use yew::prelude::*;

use crate::answers::occupancy::{BlockSize, Demand, Launch};
use crate::bytes::{Error, Result};
use crate::text::{grouped, typed};
use crate::ui::route::{Route, use_navigator};

/// The route's keys for the launch that the user has typed.
const GROUP_SIZE: &str = "block";
const DYNAMIC_SHARED: &str = "dynamic";
const MOST_BARS: u64 = 32;
/// The chart's plot in its own units, and the margins that hold the labels.
const WIDTH: u64 = 512;
const HEIGHT: u64 = 100;
const VIEW_BOX: &str = "-38 -8 568 128";
/// A bar for no occupancy is still this tall, so that it can be seen and clicked.
const LEAST_BAR_HEIGHT: u64 = 2;
/// How far below the plot the sizes are written.
const TICK_OFFSET: u64 = 15;

#[derive(Properties, PartialEq)]
pub struct OccupancyProps {
    pub demand: Demand,
    pub required: Option<BlockSize>,
}

#[component]
pub fn Occupancy(OccupancyProps { demand, required }: &OccupancyProps) -> Html {
    let navigator = use_navigator();
    let terms = demand.terms();
    let usual = demand.usual_launch();
    let size = typed_size(&navigator, usual);
    let dynamic_shared = typed_dynamic_shared(&navigator, usual);
    let launch = Launch {
        group_size: size.as_ref().map_or(usual.group_size, BlockSize::threads),
        dynamic_shared_bytes: *dynamic_shared
            .as_ref()
            .unwrap_or(&usual.dynamic_shared_bytes),
    };
    let recorded = demand
        .dynamic_shared_bytes
        .map_or("not recorded".into(), |bytes| bytes.to_string());
    let field = |label: String, key: &'static str, placeholder: String, is_invalid: bool| {
        let value = navigator.get(key).to_owned();
        let oninput = navigator.text_setter(key);
        html! {
            <label>
                {label}
                {" "}
                <input
                    size="11"
                    aria-invalid={is_invalid.to_string()}
                    {value}
                    {placeholder}
                    {oninput}
                />
            </label>
        }
    };
    let size_label = format!("Threads per {}", terms.group);
    let shared_label = format!("Dynamic {} (bytes)", terms.shared);
    let refusal = |label: &str, error: &Error| {
        html! { <p class="bad" role="alert">{format!("{label}: {error}.")}</p> }
    };
    let answer = match (&size, &dynamic_shared) {
        (Err(error), _) => refusal(&size_label, error),
        (_, Err(error)) => refusal(&shared_label, error),
        (Ok(size), Ok(_)) => sentences(demand, launch, size, required.as_ref()),
    };
    html! {
        <section class="block occupancy" aria-label="Occupancy">
            <h3>
                {"Occupancy"}
                if terms.is_estimate {
                    {" "}
                    <span class="badge">{"estimate"}</span>
                }
            </h3>
            {answer}
            <div class="toolbar">
                {field(size_label, GROUP_SIZE, usual.group_size.to_string(), size.is_err())}
                {field(shared_label, DYNAMIC_SHARED, recorded, dynamic_shared.is_err())}
            </div>
            {chart(demand, launch, &navigator.setter(GROUP_SIZE))}
        </section>
    }
}

/// An empty field takes its value from `usual`.
fn typed_size(route: &Route, usual: Launch) -> Result<BlockSize> {
    match route.get(GROUP_SIZE).trim() {
        "" => Ok(usual.group_size.into()),
        text => BlockSize::parse(text),
    }
}

fn typed_dynamic_shared(route: &Route, usual: Launch) -> Result<u64> {
    match route.get(DYNAMIC_SHARED).trim() {
        "" => Ok(usual.dynamic_shared_bytes),
        text => typed::product_of_bytes(text)
            .map_err(|fault| Error::usage(format_args!("\"{text}\" {fault}"))),
    }
}

fn sentences(
    demand: &Demand,
    launch: Launch,
    size: &BlockSize,
    required: Option<&BlockSize>,
) -> Html {
    if let Some(refusal) = demand.shape_refusal(size, required) {
        return html! { <p class="bad"><strong>{refusal}</strong></p> };
    }
    // A count of threads stands for the shape that the kernel requires.
    let size = required
        .filter(|required| required.threads() == size.threads())
        .unwrap_or(size);
    let group = demand.terms().group;
    let largest = demand
        .largest_group(launch.dynamic_shared_bytes)
        .map(|size| {
            let threads = grouped(size);
            format!("The largest {group} that can launch has {threads} threads.")
        });
    html! {
        <>
            <p class={classes!(demand.at(launch).is_err().then_some("bad"))}>
                <strong>{demand.verdict(launch)}</strong>
                {" "}
                {demand.next_step(launch)}
                {" "}
                {demand.condition(launch)}
            </p>
            <p class="quiet">
                {format!("For a {group} of {size}. ")}
                {largest}
                {" "}
                {demand.descriptor_note()}
            </p>
        </>
    }
}

fn chart(demand: &Demand, launch: Launch, onpick: &Callback<String>) -> Html {
    let largest = demand.core.group_size;
    let step = demand.lanes.max(largest / MOST_BARS);
    let width = WIDTH * step / largest;
    // For sizes that the kernel is not built for, show what a rebuild with these registers gives.
    let unbounded = Demand {
        required_size: None,
        max_size: None,
        ..*demand
    };
    let bar = |index: u64| {
        let sized = Launch {
            group_size: (index + 1) * step,
            ..launch
        };
        let percent = unbounded.at(sized).map_or(0, |occupancy| occupancy.percent);
        let is_chosen = launch.group_size.div_ceil(step) == index + 1;
        let (class, note) = match demand.at(sized) {
            Err(_) if percent == 0 => ("refused", ""),
            Err(_) => ("rebuilt", " The kernel is not built for this size."),
            Ok(_) => (if is_chosen { "chosen" } else { "" }, ""),
        };
        let height = (HEIGHT * percent / 100).max(LEAST_BAR_HEIGHT);
        html! {
            <rect
                {class}
                x={(index * width + 1).to_string()}
                y={(HEIGHT - height).to_string()}
                width={width.saturating_sub(2).to_string()}
                height={height.to_string()}
                onclick={onpick.reform(move |_| sized.group_size.to_string())}
            >
                <title>{format!("{}: {}{note}", sized.group_size, unbounded.verdict(sized))}</title>
            </rect>
        }
    };
    let tick = |quarter: u64| {
        let x = (WIDTH * quarter / 4).saturating_sub(width / 2).to_string();
        html! {
            <text {x} y={(HEIGHT + TICK_OFFSET).to_string()} text-anchor="middle">
                {largest * quarter / 4}
            </text>
        }
    };
    html! {
        <svg
            viewBox={VIEW_BOX}
            role="img"
            aria-label={format!("Occupancy by {} size", demand.terms().group)}
        >
            {for [0, 50, 100].map(grid_line)}
            {for (0..largest / step).map(bar)}
            {for (1..=4).map(tick)}
        </svg>
    }
}

fn grid_line(percent: u64) -> Html {
    let y = (HEIGHT - HEIGHT * percent / 100).to_string();
    html! {
        <>
            <line x1="0" x2={WIDTH.to_string()} y1={y.clone()} y2={y.clone()} />
            <text x="-6" {y} dy="4" text-anchor="end">{percent}{"%"}</text>
        </>
    }
}
