//! One kernel's findings. Those that bear on its layout or launch are spelled out, and the rest
//! share one line.

use yew::prelude::*;

use super::host_source::use_named;
use crate::answers::filter::Filter;
use crate::answers::findings::{Finding, statements};
use crate::ui::route::{self, use_navigator};
use crate::ui::selection::DetailTabProps;
use crate::ui::widgets::level_badge;

/// Whether the findings that compare modules are ready. The pane provides it.
#[derive(Clone, Copy, PartialEq)]
pub struct IsSettled(pub bool);

#[component]
pub fn KernelFindings(props: &DetailTabProps) -> Html {
    let DetailTabProps {
        document,
        selection,
        detail,
        ..
    } = props;
    let detail = &use_named(detail, None);
    let navigator = use_navigator();
    let is_settled = use_context() == Some(IsSettled(true));
    let session = document.session();
    let catalog = &session.catalog;
    let all = match selection.kernel {
        Some(kernel) if is_settled => {
            let cross_module = catalog.cross_module_findings();
            cross_module.statements(catalog, kernel, detail)
        }
        _ => {
            let kernel = detail.kernel.as_ref().map(|kernel| (detail.index, kernel));
            statements(&detail.module, kernel)
        }
    };
    let wanted = Filter::parse(navigator.get(route::FILTER))
        .unwrap_or_default()
        .findings();
    let (shown, folded): (Vec<_>, Vec<_>) = all
        .iter()
        .partition(|(finding, _)| is_always_spelled_out(*finding) || wanted.has(*finding));
    let line = |(finding, text): &(Finding, String)| {
        let href = navigator
            .whole_table()
            .with(&[(route::FILTER, &finding.filter())])
            .href();
        html! {
            <p class={classes!("finding", finding.level().word())}>
                <a {href} title="Show all such kernels">{finding.title()}</a>
                {" "}
                {text}
            </p>
        }
    };
    html! {
        if !all.is_empty() {
            <div class="kernel-findings" role="group" aria-label="Findings">
                {for shown.into_iter().map(line)}
                if !folded.is_empty() {
                    <details>
                        <summary>
                            for (finding, _) in &folded {
                                {level_badge(finding.level(), finding.title())}
                                {" "}
                            }
                        </summary>
                        {for folded.iter().copied().map(line)}
                    </details>
                }
            </div>
        }
    }
}

fn is_always_spelled_out(finding: Finding) -> bool {
    matches!(
        finding,
        Finding::CannotLaunch
            | Finding::CompilerFault
            | Finding::Disagreement
            | Finding::Misaligned
            | Finding::UndeclaredRead
            | Finding::Stub
    )
}
