//! `kernscope plan`: where AMDIL's compiler would put constant arrays and pointers, as JSON.

use serde_json::{Value, json};

use super::shell::{self, Status};
use crate::answers::predict::amdil::{self, List, ORDER_CAVEAT, Placement, Request, extent};
use crate::bytes::{Error, Result};

const LIST_SYNTAX: &str =
    "A list is sizes in bytes between commas, each with an optional name: 40000,table=4k,0x100";

#[derive(clap::Args)]
#[command(after_help = LIST_SYNTAX)]
pub struct Plan {
    /// The program-scope __constant arrays
    #[arg(long, value_name = "SIZES")]
    arrays: Vec<String>,
    /// The constant-pool entries
    #[arg(long, value_name = "SIZES")]
    pool: Vec<String>,
    /// Each __constant pointer argument's max_constant_size, or "any" if it has none
    #[arg(long, value_name = "SIZES")]
    pointers: Vec<String>,
    /// The kernel's __local arrays
    #[arg(long, value_name = "SIZES")]
    local: Vec<String>,
    /// The kernel's region arrays
    #[arg(long, value_name = "SIZES")]
    region: Vec<String>,
    /// Plan a debug build, which has no hardware buffers
    #[arg(long)]
    debug: bool,
    /// Changes nothing: the answer is JSON with or without it
    #[arg(long)]
    json: bool,
}

impl Plan {
    pub fn run(self) -> Result<Status> {
        let arrays = self.arrays.join(",");
        let pool = self.pool.join(",");
        let pointers = self.pointers.join(",");
        let local = self.local.join(",");
        let region = self.region.join(",");
        let text_of = |list| match list {
            List::Arrays => arrays.as_str(),
            List::Pool => pool.as_str(),
            List::Pointers => pointers.as_str(),
            List::Local => local.as_str(),
            List::Region => region.as_str(),
        };
        let request = Request::parse(text_of, self.debug);
        let request =
            request.map_err(|(list, message)| Error::usage(format!("--{list}: {message}")))?;
        let plan = amdil::Plan::of(&request);
        shell::print(|out| writeln!(out, "{:#}", report(&plan)))?;
        Ok(Status::Done)
    }
}

fn report(plan: &amdil::Plan) -> Value {
    let each = |list, value: &dyn Fn(&Placement) -> Value| {
        plan.placements(list).iter().map(value).collect::<Value>()
    };
    let place = |placed: &Placement| json!({"slot": placed.slot, "offset": placed.offset});
    let offset = |placed: &Placement| placed.offset.into();
    let mut reasons = Vec::new();
    for &list in List::ALL {
        for placed in plan.placements(list) {
            let home = list.home(placed);
            reasons.push(format!("{}: {home}, as {}", placed.name, placed.reason));
        }
    }
    json!({
        "predicted": true,
        "reserved": plan.reserved,
        "arrays": each(List::Arrays, &place),
        "pointer_slots": each(List::Pointers, &|placed| placed.slot.into()),
        "pool": each(List::Pool, &place),
        "local_offsets": each(List::Local, &offset),
        "local_bytes": extent(&plan.local),
        "region_offsets": each(List::Region, &offset),
        "region_bytes": extent(&plan.region),
        "reasons": reasons,
        "remarks": plan.remarks,
        "note": ORDER_CAVEAT,
    })
}
