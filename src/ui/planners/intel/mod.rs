//! The Intel planner: a SPIR-V kernel or a signature in, its predicted payload out. The route holds
//! every choice.

mod controls;
mod outcome;
mod rows;
mod switches;

use std::rc::Rc;

use yew::prelude::*;

use self::controls::select;
use self::outcome::Outcome;
use super::keys::{KERNEL_CHOICES, SIGNATURE, SOURCE};
use crate::answers::catalog::KernelId;
use crate::answers::predict::intel::{Signature, built, form};
use crate::bytes::Result;
use crate::model::Detail;
use crate::session::jobs::ReadSignature;
use crate::ui::hooks::use_answer;
use crate::ui::queries::read_detail;
use crate::ui::route::{self, Navigator, Route, use_navigator};
use crate::ui::route_owner::Owner;
use crate::ui::state::{OpenDocument, OptionalDocumentProps, Ptr};
use crate::ui::widgets::nothing;
use crate::web::document::Document;

/// A SPIR-V kernel of the open file, and the kernel that was built from it if the file has one.
#[derive(Clone)]
struct SourceKernel {
    signature: Ptr<Signature>,
    built: Option<Ptr<Detail>>,
}

#[component]
pub fn PayloadPlanner(OptionalDocumentProps { open }: &OptionalDocumentProps) -> Html {
    let navigator = use_navigator();
    let module_key = navigator.get(route::MODULE).to_owned();
    let kernel_key = navigator.get(route::KERNEL).to_owned();
    let chosen = *use_memo((open.clone(), module_key, kernel_key), |(open, ..)| {
        chosen_kernel(open.as_ref()?, &navigator)
    });
    let question = open.as_ref().map(|open| open.document.clone()).zip(chosen);
    let answer = use_answer(question.clone(), |question| {
        let question = question.clone();
        async move {
            let (document, (source, built)) = question?;
            Some(read_source_kernel(document.to_rc(), source, built).await)
        }
    });
    let answer = match answer.as_deref() {
        Some((asked, answer)) if *asked == question => answer.as_ref(),
        _ => None,
    };
    let wants_form = !navigator.get(SOURCE).is_empty();
    if question.is_some() && answer.is_none() && !wants_form {
        return nothing("Reading…");
    }
    let name = open
        .as_ref()
        .zip(chosen)
        .map(|(open, (kernel, _))| open.session().catalog.name_of(kernel).short().to_owned());
    let source_picker = match (answer, name) {
        (Some(Ok(_)), Some(name)) => source_select(&navigator, name),
        (Some(Err(error)), _) => html! {
            <p class="quiet">{format!("Cannot read the chosen kernel’s signature: {error}.")}</p>
        },
        _ => Html::default(),
    };
    let kernel = match answer {
        Some(Ok(kernel)) if !wants_form => Some(kernel),
        _ => None,
    };
    html! {
        <>
            if kernel.is_none() && !wants_form {
                {stand_in_notice(&navigator, open.as_ref())}
            }
            {planner(&navigator, source_picker, kernel)}
        </>
    }
}

/// Says so when the form stands where the user may expect a kernel of their own.
fn stand_in_notice(route: &Route, open: Option<&OpenDocument>) -> Html {
    let shown = if route.get(SIGNATURE).is_empty() {
        "an example signature"
    } else {
        "the signature that you typed"
    };
    let text = match (open, Owner::current()) {
        (Some(_), _) => {
            format!("The chosen kernel has no SPIR-V to predict from, so this is {shown}.")
        }
        (None, Owner::Input(name)) => {
            format!(
                "{name} is no longer open, so this is {shown}. Open it again to see its kernel."
            )
        }
        (None, _) if !route.get(route::MODULE).is_empty() => {
            format!("This link names a kernel. Until you open its file, this is {shown}.")
        }
        (None, _) => format!("This is {shown}. Edit it, or open a SPIR-V kernel or a zebin."),
    };
    html! { <p class="offer">{text}</p> }
}

/// The choice between the signature of the named kernel and the one in the form.
fn source_select(navigator: &Navigator, kernel_name: String) -> Html {
    let options = [
        (String::new(), kernel_name),
        ("form".into(), "your own".into()),
    ];
    let current = navigator.get(SOURCE);
    select(
        navigator,
        "Signature",
        SOURCE,
        current,
        options,
        &KERNEL_CHOICES,
    )
}

/// Without a kernel, the signature comes from the form.
fn planner(navigator: &Navigator, source_picker: Html, kernel: Option<&SourceKernel>) -> Html {
    let rows = rows::of_route(navigator);
    let signature = match kernel {
        Some(kernel) => Ok(kernel.signature.clone()),
        None => form::signature(&rows).map(Ptr::new),
    };
    let built = kernel.and_then(|kernel| kernel.built.clone());
    // While the form has a mistake, the controls work on an empty signature.
    let usable = signature.clone().unwrap_or_else(|_| Ptr(Rc::default()));
    let (settings, setup) =
        controls::of_route(navigator, &usable, built.as_deref().map(Rc::as_ref));
    let form = html! {
        <div class="payload-form">
            {source_picker}
            if let Ok(setup) = &setup {
                {controls::draw(navigator, setup)}
            }
            if kernel.is_none() {
                {rows::draw(navigator, &rows, signature.as_ref().err())}
            }
            if let Ok(setup) = &setup {
                {switches::draw(navigator, &usable, &settings, setup, built.as_ref())}
            }
        </div>
    };
    let result = match (signature, setup) {
        (Ok(signature), Ok(setup)) => html! {
            <>
                if kernel.is_none() {
                    <p class="notice">{form::ASSUMPTION}</p>
                }
                <Outcome {signature} {setup} {built} />
            </>
        },
        (Err(_), _) => nothing("Correct the signature to see its payload."),
        (_, Err(error)) => nothing(format!("No prediction: {error}.")),
    };
    html! {
        <div class="payload-planner">
            {form}
            <div class="payload-result">{result}</div>
        </div>
    }
}

/// The SPIR-V of the route's kernel, or else of the first, and what was built from it.
fn chosen_kernel(open: &OpenDocument, route: &Route) -> Option<(KernelId, Option<KernelId>)> {
    let session = open.session();
    let catalog = &session.catalog;
    let module = catalog.module_by_key(route.get(route::MODULE)).unwrap_or(0);
    let mut kernels = catalog.modules().get(module)?.kernels.clone();
    built::source_and_built(catalog, kernels.nth(route.kernel_index())?)
}

async fn read_source_kernel(
    document: Rc<Document>,
    source: KernelId,
    built: Option<KernelId>,
) -> Result<SourceKernel> {
    let module_of = |kernel: KernelId| document.session().catalog.kernels()[kernel].module;
    let module = document.session().address(module_of(source))?;
    let kernel = source - document.session().catalog.module_of(source).kernels.start;
    let signature = document.ask(&ReadSignature { module, kernel }).await?;
    let built = match built {
        Some(kernel) => Some(read_detail(document.clone(), module_of(kernel), Some(kernel)).await?),
        None => None,
    };
    Ok(SourceKernel {
        signature: Ptr(signature.into()),
        built,
    })
}
