//! The inputs that are open in the page, and every action that changes them.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use gloo::timers::callback::Timeout;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::compare::pair::BuildPair;
use super::described_gpu::{read_listing, read_profile};
use super::detail::take_as_header;
use super::drafts::{Drafts, HOST_FILE};
use super::layout::take_as_dump;
use super::offer::{Offer, copy_once_read, two_alike};
use super::route::{self, Navigator};
use super::route_owner::{Owner, kept_route};
use super::samples::{Sample, SampleFiles};
use super::state::{OpenDocument, Ptr};
use super::waits::{Wait, Waits};
use crate::answers::vulkan::Profile;
use crate::web::address;
use crate::web::comparing::SideInput;
use crate::web::document::{Document, Progress, Update};
use crate::web::input::PickedInput;

/// Redrawing takes time from the workers, so progress is shown no more often than this.
const REDRAW_MS: u32 = 200;

/// How an input came to the page, which decides what becomes of the route.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    User,
    /// `?url=` names it, so the route was written for it.
    Address,
    Sample(&'static Sample),
}

#[derive(Default)]
pub struct OpenInputs {
    document: Option<Rc<Document>>,
    origin: Origin,
    /// The open input as it was when it was read, in case its files are rebuilt.
    copy: Rc<OnceCell<PickedInput>>,
    /// The comparison that the way in which the input was opened suggests.
    pub offer: Option<Rc<Offer>>,
    /// The two builds of the Compare view.
    pub pair: Option<Rc<BuildPair>>,
    pub drafts: Rc<Drafts>,
    /// How many inputs have been opened: a new one starts every view afresh.
    pub opened_count: u32,
    /// Why the user's last action failed.
    pub error: Option<String>,
}

impl OpenInputs {
    pub fn open_document(&self) -> Option<OpenDocument> {
        self.document.clone().map(|document| OpenDocument {
            revision: document.revision(),
            is_settled: document.is_settled(),
            document: Ptr(document),
        })
    }

    /// The progress of the running work that is furthest behind.
    pub fn progress(&self) -> Option<Progress> {
        self.documents()
            .filter_map(|document| document.progress())
            .min_by(|left, right| left.share.total_cmp(&right.share))
    }

    pub fn is_reading_pair(&self) -> bool {
        self.pair_sides().any(|side| side.progress().is_some())
    }

    fn pair_sides(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.pair.iter().flat_map(|pair| pair.sides())
    }

    /// A side that is the open input starts from what has been read of it.
    fn side_input(&self, picked: PickedInput) -> SideInput {
        let is_copy = self.copy.get() == Some(&picked);
        let is_known = |document: &Rc<Document>| {
            document.session().is_done() && (is_copy || document.picked() == picked)
        };
        let known = self.document.clone().filter(is_known);
        SideInput { picked, known }
    }

    fn documents(&self) -> impl Iterator<Item = &Rc<Document>> {
        self.document.iter().chain(self.pair_sides())
    }
}

/// Owns the [`OpenInputs`], and redraws the page when they change. Each action takes one argument,
/// even if only `()`, so that [`handler`] can make a callback of it.
pub struct InputController {
    inputs: RefCell<OpenInputs>,
    vulkan_profile: RefCell<Option<Arc<Profile>>>,
    redraw: UseForceUpdateHandle,
    navigator: Navigator,
    pub waits: Rc<Waits>,
}

impl InputController {
    pub fn new(redraw: UseForceUpdateHandle, navigator: Navigator) -> Self {
        let onchange = {
            let redraw = redraw.clone();
            move |()| redraw.force_update()
        };
        Self {
            waits: Waits::new(onchange.into()).into(),
            inputs: RefCell::default(),
            vulkan_profile: RefCell::default(),
            redraw,
            navigator,
        }
    }

    pub fn inputs(&self) -> Ref<'_, OpenInputs> {
        self.inputs.borrow()
    }

    pub fn vulkan_profile(&self) -> Option<Arc<Profile>> {
        self.vulkan_profile.borrow().clone()
    }

    pub fn remove_vulkan_profile(&self, (): ()) {
        self.vulkan_profile.take();
        self.redraw.force_update();
    }

    /// Opens the input, unless it is a dump or a header for the layout on view, or describes a GPU:
    /// that becomes the one to check against.
    pub fn take(self: &Rc<Self>, picked: PickedInput, origin: Origin) {
        let controller = self.clone();
        spawn_local(async move {
            let work = controller.look_at(picked, origin);
            controller.waits.run(Wait::Input, work).await;
        });
    }

    async fn look_at(&self, picked: PickedInput, origin: Origin) {
        let drafts = self.inputs().drafts.clone();
        if origin == Origin::User
            && (take_as_dump(&drafts, &picked).await || take_as_header(&drafts, &picked).await)
        {
            return;
        }
        if let Some(device) = read_listing(&picked).await {
            self.vulkan_profile.take();
            return self.show_verdict(&device.to_string());
        }
        match read_profile(&picked).await {
            None => {
                let offer = self.offer_for(&picked).await;
                self.open(picked, origin, offer);
            }
            Some(Err(error)) => self.show_error(format!("Cannot use {}: {error}", picked.name)),
            Some(Ok(profile)) => {
                self.vulkan_profile.replace(Some(profile.into()));
                self.show_verdict("");
            }
        }
    }

    async fn offer_for(&self, new: &PickedInput) -> Option<Offer> {
        let document = self.inputs().document.clone();
        let rebuilt = document
            .map(|document| document.picked())
            .filter(|old| old.chosen_names() == new.chosen_names() && !old.is_same_build(new));
        let Some(old) = rebuilt else {
            return new.split_in_two().map(Offer::TwoBuilds);
        };
        let old = self.inputs().copy.get().cloned().unwrap_or(old);
        Some(Offer::rebuilt(old).await)
    }

    pub fn take_sample(self: &Rc<Self>, sample: &'static Sample) {
        let controller = self.clone();
        spawn_local(async move {
            match controller.waits.run(Wait::Input, sample.fetch()).await {
                None => {}
                Some(Ok(files)) => controller.open_sample(sample, files),
                Some(Err(error)) => controller.show_error(format!("Cannot open that: {error}")),
            }
        });
    }

    fn open_sample(&self, sample: &'static Sample, files: SampleFiles) {
        self.open(files.input, Origin::Sample(sample), None);
        if let Some(host_file) = files.host_file {
            let file = host_file.files.into_iter().next();
            self.inputs().drafts.set(HOST_FILE.into(), file);
        }
        if let Some(new) = files.new_build {
            self.compare_with(new);
        }
    }

    fn show_verdict(&self, gpu: &str) {
        self.navigator
            .go(&[(route::VIEW, "capabilities"), (route::GPU, gpu)]);
        self.dismiss_error(());
    }

    fn open(&self, picked: PickedInput, origin: Origin, offer: Option<Offer>) {
        self.stop_all_work();
        self.pass_route_to(&Owner::Input(picked.chosen_names()), origin);
        let document = Document::open(picked, self.paced_redraw());
        let copy = copy_once_read(&document);
        self.change(|inputs| {
            *inputs = OpenInputs {
                document: Some(document),
                origin,
                copy,
                offer: offer.map(Rc::new),
                opened_count: inputs.opened_count + 1,
                ..OpenInputs::default()
            }
        });
    }

    fn pass_route_to(&self, owner: &Owner, origin: Origin) {
        let route = match origin {
            Origin::Address => return owner.claim(),
            Origin::User => owner.inherited_route().with(&[(route::LAYOUT, "")]),
            Origin::Sample(sample) => kept_route().with(&[(route::VIEW, "")]).with(sample.route),
        };
        owner.go(&self.navigator, route);
        address::forget_hosted_file();
    }

    /// Called after Back, Forward or a link within the page.
    pub fn follow_history(&self, (): ()) {
        let document = self.inputs().document.clone();
        if let Some(document) = document {
            Owner::Input(document.picked().chosen_names()).take_over_entry(&self.navigator);
        }
    }

    /// Compares the open input, as the old build, with another.
    pub fn compare_with(&self, new: PickedInput) {
        let copy = self.inputs().copy.get().cloned();
        let old = copy.or_else(|| self.inputs().document.as_deref().map(Document::picked));
        let Some(old) = old else {
            return;
        };
        // One file is hardly the old build of two, so those are both sides.
        let both_sides = two_alike(&new).filter(|_| !old.is_collection);
        self.compare(both_sides.unwrap_or([old, new]));
    }

    pub fn compare(&self, sides: [PickedInput; 2]) {
        for side in self.inputs().pair_sides() {
            side.cancel();
        }
        self.navigator.go(&[(route::VIEW, "compare")]);
        let sides = sides.map(|picked| self.inputs().side_input(picked));
        let pair = BuildPair::open(sides, self.paced_redraw());
        self.change(|inputs| {
            inputs.pair = Some(pair.into());
            inputs.offer = None;
        });
    }

    pub fn dismiss_offer(&self, (): ()) {
        self.change(|inputs| inputs.offer = None);
    }

    pub fn swap(&self, (): ()) {
        self.change(|inputs| inputs.pair = inputs.pair.as_ref().map(|pair| pair.swapped().into()));
    }

    pub fn cancel(&self, (): ()) {
        self.waits.cancel();
        for document in self.inputs().documents() {
            document.cancel();
        }
    }

    /// Unlike Cancel, this also ends the work that has no progress bar.
    fn stop_all_work(&self) {
        self.cancel(());
        for document in self.inputs().documents() {
            document.stop_reading_code();
        }
    }

    pub fn close(&self, (): ()) {
        self.stop_all_work();
        let mut route = kept_route();
        // A sample chose the view, and the user goes back to where the samples are.
        if matches!(self.inputs().origin, Origin::Sample(_)) {
            route = route.with(&[(route::VIEW, "")]);
        }
        Owner::NoInput.go(&self.navigator, route);
        address::forget_hosted_file();
        self.change(|inputs| {
            *inputs = OpenInputs {
                opened_count: inputs.opened_count + 1,
                ..OpenInputs::default()
            }
        });
    }

    pub fn show_error(&self, message: String) {
        self.change(|inputs| inputs.error = Some(message));
    }

    pub fn dismiss_error(&self, (): ()) {
        self.change(|inputs| inputs.error = None);
    }

    fn change(&self, change: impl FnOnce(&mut OpenInputs)) {
        change(&mut self.inputs.borrow_mut());
        self.redraw.force_update();
    }

    /// A listener for a document's updates. It redraws at once for a milestone, and at most once
    /// in [`REDRAW_MS`] for progress.
    fn paced_redraw(&self) -> impl Fn(Update) + use<> {
        let redraw = self.redraw.clone();
        let is_scheduled = Rc::new(Cell::new(false));
        move |update| {
            if update == Update::Milestone {
                redraw.force_update();
            } else if !is_scheduled.replace(true) {
                let redraw = redraw.clone();
                let is_scheduled = is_scheduled.clone();
                let run = move || {
                    is_scheduled.set(false);
                    redraw.force_update();
                };
                Timeout::new(REDRAW_MS, run).forget();
            }
        }
    }
}

/// One of the controller's methods as a callback.
pub fn handler<T: 'static>(
    controller: &Rc<InputController>,
    method: fn(&InputController, T),
) -> Callback<T> {
    let controller = controller.clone();
    Callback::from(move |value| method(&controller, value))
}
