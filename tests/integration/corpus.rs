//! Every sample's report against what the vendor's tools say of it. `tests/corpus/README.md` gives
//! the rules.

use serde_json::Value;

use crate::support::{corpus, kernscope, samples};

const UNORDERED: [&str; 6] = [
    "constant_buffers",
    "bindings",
    "spec_constants",
    "printf",
    "capabilities",
    "extensions",
];

#[test]
fn reports_agree_with_the_vendors_tools() {
    let mut faults = Vec::new();
    for sample in samples() {
        let expected = std::fs::read(format!("{}.expected.json", sample.display())).unwrap();
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        let mut arguments = vec!["--json".as_ref(), sample.as_os_str()];
        if sample.starts_with(corpus("code")) {
            arguments.push("--code".as_ref());
        }
        let run = kernscope(arguments);
        if run.status != i32::from(expected["_error"] == true) {
            faults.push(format!(
                "{}: status {}: {}",
                sample.display(),
                run.status,
                run.stderr
            ));
        }
        if let Some(fault) = difference(&expected, &run.json(), "") {
            faults.push(format!("{}: {fault}", sample.display()));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// The first place where `actual` departs from `expected`. `key` is the name under which both were
/// found.
fn difference(expected: &Value, actual: &Value, key: &str) -> Option<String> {
    match (expected, actual) {
        (Value::Object(fields), Value::Object(_)) => {
            let mut checked = fields.iter().filter(|(name, _)| !name.starts_with('_'));
            checked.find_map(|(name, value)| {
                difference(value, &actual[name], name).map(|fault| format!(".{name}{fault}"))
            })
        }
        (Value::Array(expected), Value::Null) if expected.is_empty() => None,
        (Value::Array(expected), Value::Array(actual)) => list_difference(expected, actual, key),
        (Value::Number(expected), Value::Number(actual))
            if expected.is_f64() || actual.is_f64() =>
        {
            let differs = expected.as_f64() != actual.as_f64();
            differs.then(|| format!(": expected {expected}, got {actual}"))
        }
        _ => (expected != actual).then(|| format!(": expected {expected}, got {actual}")),
    }
}

fn list_difference(expected: &[Value], actual: &[Value], key: &str) -> Option<String> {
    let is_unordered = UNORDERED.contains(&key);
    // The report may hold more than the vendor's tool lists, unless that tool says that there is
    // nothing.
    let may_hold_more = is_unordered && !expected.is_empty();
    if !may_hold_more && expected.len() != actual.len() {
        return Some(format!(
            ": expected {} entries, got {}",
            expected.len(),
            actual.len()
        ));
    }
    let identity: &[&str] = match key {
        "modules" => &["format", "target"],
        "kernels" => &["name", "stage"],
        _ => &[],
    };
    let mut unpaired: Vec<_> = actual.iter().collect();
    expected.iter().enumerate().find_map(|(index, entry)| {
        let pairs_with = |other: &&Value| {
            if is_unordered {
                return difference(entry, other, "").is_none();
            }
            identity
                .iter()
                .all(|field| entry.get(field).is_none_or(|value| *value == other[field]))
        };
        let fault = match unpaired.iter().position(pairs_with) {
            Some(partner) => difference(entry, unpaired.remove(partner), ""),
            None => Some(format!(": nothing matches {entry}")),
        };
        fault.map(|fault| format!("[{index}]{fault}"))
    })
}
