//! The answers that the command's subcommands give with `--json`.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wasm_bindgen::JsValue;

use super::input::Opened;
use super::options_from;
use crate::answers::catalog::Breakdown;
use crate::answers::catalog::runs_on::{AllowedGaps, AskedGpu};
use crate::answers::compare::allow::AllowList;
use crate::answers::compare::{Builds, Side, Sides};
use crate::bytes::{Error, Result};
use crate::export::comparison::ComparisonReport;
use crate::export::runs_on::{Naming, RunsOnQuestion, RunsOnReport, generations_json};
use crate::export::size::SizeReport;
use crate::format::ReadOptions;
use crate::model::Severity;
use crate::session::comparing;
use crate::text::listed;

#[derive(Default, Deserialize)]
#[serde(default)]
struct CheckOptions {
    /// The text of an allow list.
    allow: Option<String>,
    all: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct SizeOptions {
    by: Option<String>,
}

pub async fn runs_on(gpu: JsValue, input: JsValue, options: JsValue) -> Result<JsValue> {
    let options: CheckOptions = options_from(options)?;
    let Some(gpu) = gpu.as_string() else {
        return Err(Error::usage(
            "the GPU comes first, as text: runsOn(\"RTX 4090\", input)",
        ));
    };
    if gpu.eq_ignore_ascii_case(AskedGpu::ALL) {
        let opened = Opened::new(&input, ReadOptions::ROWS_WITH_CODE).await?;
        let session = opened.session.borrow();
        return to_js(generations_json(&session.catalog, &session.log()));
    }
    let gpu = AskedGpu::described(&gpu)?;
    let allow_list = options.allow_list(AllowedGaps::parse)?;
    let opened = Opened::new(&input, ReadOptions::ROWS_WITH_CODE).await?;
    let question = RunsOnQuestion {
        gpu,
        allow_list,
        input_name: opened.name.rsplit(['/', '\\']).next().unwrap_or_default(),
        naming: if options.all {
            Naming::EveryKernel
        } else {
            Naming::LargestTemplates
        },
    };
    let session = opened.session.borrow();
    to_js(RunsOnReport::new(&session.catalog, &session.log(), question).json())
}

pub async fn findings(input: JsValue) -> Result<JsValue> {
    let opened = Opened::new(&input, ReadOptions::ROWS_WITH_CODE).await?;
    let session = opened.session.into_inner();
    let report = session.findings(&opened.workers).await;
    to_js(report.json(&session.log()))
}

pub async fn size(input: JsValue, options: JsValue) -> Result<JsValue> {
    let options: SizeOptions = options_from(options)?;
    let breakdown = options.by.as_deref().map(breakdown_named).transpose()?;
    let opened = Opened::new(&input, ReadOptions::ROWS).await?;
    let session = opened.session.borrow();
    to_js(SizeReport::new(&session.catalog, &session.log(), breakdown).json())
}

fn breakdown_named(word: &str) -> Result<Breakdown> {
    Breakdown::from_word(&word.to_lowercase()).ok_or_else(|| {
        let words: Vec<_> = Breakdown::ALL.iter().map(|known| known.word()).collect();
        Error::usage(format_args!("`by` takes {}", listed(&words)))
    })
}

pub async fn diff(old: JsValue, new: JsValue, options: JsValue) -> Result<JsValue> {
    let options: CheckOptions = options_from(options)?;
    let allow_list = options.allow_list(AllowList::parse)?;
    let opened = Sides {
        old: Opened::new(&old, ReadOptions::UNITS).await?,
        new: Opened::new(&new, ReadOptions::UNITS).await?,
    };
    let mut comparison = comparing::read_and_compare(&opened.as_ref().map(Opened::as_build)).await;
    let sessions = opened.as_ref().map(|side| side.session.borrow());
    let logs = sessions.as_ref().map(|session| session.log());
    for side in Side::BOTH {
        let diagnostics = &logs[side].diagnostics;
        let error = diagnostics
            .iter()
            .find(|own| own.severity == Severity::Error);
        if let Some(error) = error.filter(|_| sessions[side].catalog.modules().is_empty()) {
            let which = format!("the {} build", side.title().to_lowercase());
            return Err(Error::unreadable(&error.message).context(which));
        }
    }
    let builds = Builds {
        old: &sessions.old.catalog,
        new: &sessions.new.catalog,
    };
    if let Some(allow_list) = allow_list {
        allow_list.apply(builds, &mut comparison);
    }
    let report = ComparisonReport {
        builds,
        names: [&opened.old.name, &opened.new.name],
        comparison: &comparison,
        lists_all: options.all,
    };
    to_js(report.json(&logs))
}

impl CheckOptions {
    fn allow_list<T>(&self, parse: fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
        let list = self.allow.as_ref().map(|text| parse(text.as_bytes()));
        list.transpose()
            .map_err(|error| error.context("the allow list"))
    }
}

fn to_js(mut answer: Value) -> Result<JsValue> {
    round_large_numbers(&mut answer);
    let serializer = serde_wasm_bindgen::Serializer::json_compatible();
    answer.serialize(&serializer).map_err(Error::unreadable)
}

/// A damaged file can state any number. The serializer refuses those that `JSON.parse` rounds.
fn round_large_numbers(value: &mut Value) {
    match value {
        Value::Number(number) => *value = number.as_f64().into(),
        Value::Array(items) => items.iter_mut().for_each(round_large_numbers),
        Value::Object(fields) => fields.values_mut().for_each(round_large_numbers),
        Value::Null | Value::Bool(_) | Value::String(_) => {}
    }
}
