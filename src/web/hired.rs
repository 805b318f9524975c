//! One worker as the page sees it. Dropping it ends the worker.

use borsh::BorshDeserialize;
use futures::channel::mpsc;
use futures::future::{LocalBoxFuture, Shared};
use futures::{FutureExt, StreamExt};
use gloo::events::{EventListener, EventListenerOptions};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, ErrorEvent, MessageEvent, Url, WorkerOptions, WorkerType};

use super::protocol::{Order, Reply};
use super::{fetch, js_error};
use crate::bytes::{Error, Result};
use crate::job::Event;

const BOOT_SCRIPT: &str = include_str!("../../www/worker-boot.js");

thread_local! {
    /// Loaded once, so that new workers also start offline.
    static SCRIPT_URL: Shared<LocalBoxFuture<'static, Result<String>>> = load_script().boxed_local().shared();
}

/// A worker that starts from a blob is bound by the page's content security policy. One from a URL is not.
async fn load_script() -> Result<String> {
    let tag = gloo::utils::document().query_selector("script[data-js]").map_err(js_error)?;
    let bindings = fetch(&tag.and_then(|tag| tag.get_attribute("data-js")).unwrap_or_default()).await?;
    let options = BlobPropertyBag::new();
    options.set_type("text/javascript");
    let script = Blob::new_with_blob_sequence_and_options(&Array::of2(&bindings, &BOOT_SCRIPT.into()), &options);
    script.and_then(|script| Url::create_object_url_with_blob(&script)).map_err(js_error)
}

pub struct Worker {
    inner: web_sys::Worker,
    inbox: mpsc::UnboundedReceiver<Result<JsValue>>,
    /// Bytes, after its last job.
    pub memory: f64,
    _listeners: [EventListener; 2],
}

impl Worker {
    pub async fn start() -> Result<Self> {
        let script = SCRIPT_URL.with(Shared::clone).await.map_err(|error| error.context("cannot start a worker"))?;
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let inner = web_sys::Worker::new_with_options(&script, &options).map_err(js_error)?;
        inner.post_message(&wasm_bindgen::module()).map_err(js_error)?;
        let (sender, inbox) = mpsc::unbounded();
        let listen = |name, read: fn(&web_sys::Event) -> Result<JsValue>| {
            let sender = sender.clone();
            EventListener::new_with_options(
                &inner,
                name,
                EventListenerOptions::enable_prevent_default(),
                move |event| {
                    // Or else a worker's error would also be raised as the page's own.
                    event.prevent_default();
                    sender.unbounded_send(read(event)).ok();
                },
            )
        };
        let listeners = [
            listen("message", |event| Ok(event.unchecked_ref::<MessageEvent>().data())),
            listen("error", |event| {
                let reason = event.dyn_ref::<ErrorEvent>().map_or("it could not start".into(), ErrorEvent::message);
                Err(Error::unreadable(format_args!(
                    "the worker stopped, from lack of memory or a fault of ours ({reason})"
                )))
            }),
        ];
        Ok(Self { inner, inbox, memory: 0.0, _listeners: listeners })
    }

    /// The outer error means that the worker is lost; the inner one, only that the job failed.
    pub async fn run(&mut self, order: &Order, accept: &mut dyn FnMut(Reply)) -> Result<Result<()>> {
        self.inner.post_message(&serde_wasm_bindgen::to_value(order).map_err(Error::unreadable)?).map_err(js_error)?;
        let mut outcome = Ok(());
        while let Some(message) = self.inbox.next().await.transpose()? {
            if let Some(memory) = message.as_f64() {
                self.memory = memory;
                break;
            }
            if message.is_instance_of::<Blob>() {
                accept(Reply::Piece(message.unchecked_into()));
                continue;
            }
            let bytes = message.unchecked_into::<Uint8Array>().to_vec();
            let mut rest = bytes.as_slice();
            while !rest.is_empty() {
                match Event::deserialize(&mut rest)? {
                    Event::Failed(error) => outcome = Err(error),
                    event => accept(Reply::Event(event)),
                }
            }
        }
        Ok(outcome)
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.inner.terminate();
    }
}
