//! Reads one body. A register that is written once, from a name or from another such register plus
//! a number, is an alias of that place.

use rustc_hash::{FxHashMap, FxHashSet};

use super::mnemonic::{Meaning, Role};
use super::names::{Endings, Place, Places};
use super::statements::{Statement, Statements};
use super::{Callee, Declarations, SPECIAL_CLUSTER_REGISTERS};
use crate::bytes::{Error, Result};
use crate::format::code::function::{CALL_NOT_FOLLOWED, PAYLOAD, Summary, Work};
use crate::format::code::nvidia::{PRINTING_FUNCTIONS, Row};
use crate::format::ptx::lexer::Lexer;

const COMPUTED: &str = "It loads through an address that is computed at run time.";
const ESCAPES: &str = "It takes an address, and uses it for more than loads at constant offsets.";
/// The driver's other functions. They count as no part of the kernel.
const ALLOCATING_FUNCTIONS: [&str; 2] = ["malloc", "free"];

pub type Meanings<'a> = FxHashMap<&'a str, Meaning>;

struct Alias {
    place: Place,
    /// Where the instruction that writes it starts.
    defined_at: usize,
}

pub struct Body<'a, 'b> {
    declarations: &'b Declarations<'a>,
    /// Absent in a function that is no kernel.
    parameters: Option<&'b Places<'b>>,
    aliases: FxHashMap<&'a str, Alias>,
    /// The loads through aliases, each with its size. They count unless one of the space's aliases
    /// is written again.
    alias_loads: Vec<(Place, u64)>,
    rewritten_spaces: FxHashSet<usize>,
    endings: Endings,
    summary: Summary<Callee>,
}

impl<'a, 'b> Body<'a, 'b> {
    pub fn new(declarations: &'b Declarations<'a>, parameters: Option<&'b Places<'b>>) -> Self {
        let mut endings = declarations.endings.clone();
        for name in parameters.into_iter().flat_map(Places::keys) {
            endings.add(name);
        }
        Self {
            declarations,
            parameters,
            aliases: FxHashMap::default(),
            alias_loads: Vec::new(),
            rewritten_spaces: FxHashSet::default(),
            endings,
            summary: Summary::new(),
        }
    }

    pub fn read(
        mut self,
        text: &'a str,
        meanings: &mut Meanings<'a>,
        work: &mut Work,
    ) -> Result<Summary<Callee>> {
        // Once the work is used up, no more bodies are read.
        work.read(1)?;
        let mut statements = Statements::new(text);
        for statement in &mut statements {
            let meaning = meanings.entry(statement.mnemonic);
            let meaning = *meaning.or_insert_with(|| Meaning::of(statement.mnemonic));
            self.add(statement, meaning);
        }
        work.step(statements.position() / 16)?;
        if !statements.is_closed {
            return Err(Error::damaged("a function's body is cut short"));
        }
        self.check_uses_before_definitions(text);
        for (place, size) in std::mem::take(&mut self.alias_loads) {
            if !self.rewritten_spaces.contains(&place.space) {
                self.add_load(place, size);
            }
        }
        Ok(self.summary)
    }

    #[inline]
    fn add(&mut self, statement: Statement<'a>, meaning: Meaning) {
        let summary = &mut self.summary;
        summary.instructions += 1;
        summary.count_uses(meaning.rows);
        match meaning.role {
            Role::LoadParameter(size) | Role::LoadConstant(size) => {
                return self.load(statement.operands, meaning.role, size);
            }
            Role::LoadLocal => summary.scratch_loads += 1,
            Role::StoreLocal => summary.scratch_stores += 1,
            Role::Call => self.call(statement.operands),
            Role::Other if !summary.has_effects => {
                summary.has_effects = statement.operands.contains('[');
            }
            _ => {}
        }
        if self.endings.may_be_in(statement.operands) && !self.define_alias(statement, meaning.role)
        {
            self.check_uses(Lexer::new(statement.operands), ";");
        }
    }

    fn place_of(&self, name: &str) -> Option<Place> {
        let alias = self.aliases.get(name).map(|alias| &alias.place);
        let parameter = || self.parameters?.get(name);
        let constant = || self.declarations.constants.get(name);
        alias.or_else(parameter).or_else(constant).copied()
    }

    /// Any use of a place but a load or a new alias may lead anywhere in its space. This reads the
    /// operands from their start up to the token `end`.
    fn check_uses(&mut self, mut lexer: Lexer<'a>, end: &str) {
        let mut is_result = true;
        loop {
            match lexer.next() {
                "" => return,
                token if token == end => return,
                "," | "[" => is_result = false,
                token if SPECIAL_CLUSTER_REGISTERS.contains(&token) => {
                    self.summary.count_uses(Row::Clusters.bit());
                }
                token => {
                    if let Some(place) = self.place_of(token) {
                        self.escape(place, is_result);
                    }
                }
            }
        }
    }

    fn escape(&mut self, place: Place, is_written: bool) {
        self.summary.space(place.space).lose(ESCAPES);
        if is_written {
            self.rewritten_spaces.insert(place.space);
        }
    }

    /// A branch can lead back to an instruction that was read before its register was an alias.
    fn check_uses_before_definitions(&mut self, text: &'a str) {
        let Some(last) = self.aliases.values().map(|alias| alias.defined_at).max() else {
            return;
        };
        let endings = Endings::of(self.aliases.keys().copied());
        for statement in Statements::new(text).take_while(|statement| statement.start < last) {
            if !endings.may_be_in(statement.operands) {
                continue;
            }
            let mut lexer = Lexer::new(statement.operands);
            while !lexer.peek().is_empty() {
                if let Some(alias) = self.aliases.get(lexer.next())
                    && statement.start < alias.defined_at
                {
                    self.escape(alias.place, true);
                }
            }
        }
    }

    /// Says whether the instruction is `mov NEW, PLACE` or `add NEW, PLACE, NUMBER`.
    fn define_alias(&mut self, statement: Statement<'a>, role: Role) -> bool {
        if !matches!(role, Role::Move | Role::Add) {
            return false;
        }
        let Some((register, place)) = self.new_alias(Lexer::new(statement.operands), role) else {
            return false;
        };
        let defined_at = statement.start;
        self.aliases.insert(register, Alias { place, defined_at });
        self.endings.add(register);
        true
    }

    fn new_alias(&self, mut lexer: Lexer<'a>, role: Role) -> Option<(&'a str, Place)> {
        let register = lexer.next();
        lexer.accept(",").then_some(())?;
        let mut place = self.place_of(lexer.next())?;
        if role == Role::Add {
            lexer.accept(",").then_some(())?;
            place.offset = place.offset.checked_add(signed_number(&mut lexer)?)?;
        }
        let is_new = self.place_of(register).is_none();
        (is_new && lexer.accept(";")).then_some((register, place))
    }

    fn load(&mut self, operands: &'a str, role: Role, size: Option<u64>) {
        let mut lexer = Lexer::new(operands);
        self.check_uses(lexer, "[");
        while !matches!(lexer.next(), "[" | "") {}
        let base = lexer.next();
        let is_parameter_load = matches!(role, Role::LoadParameter(_));
        let Some(mut place) = self.place_of(base) else {
            return self.load_elsewhere(base, is_parameter_load);
        };
        let is_right_space = is_parameter_load == (place.space == PAYLOAD);
        let offset = displacement(&mut lexer).and_then(|added| place.offset.checked_add(added));
        match offset.zip(size).filter(|_| is_right_space) {
            Some((offset, size)) => {
                place.offset = offset;
                if self.aliases.contains_key(base) {
                    self.alias_loads.push((place, size));
                } else {
                    self.add_load(place, size);
                }
            }
            None => self.summary.space(place.space).lose(COMPUTED),
        }
    }

    /// Any other name in `ld.param` is a parameter of a call or of the function itself. A register
    /// can reach the kernel's only if their address was taken, which is noted there.
    fn load_elsewhere(&mut self, base: &str, is_parameter_load: bool) {
        let is_name = base.starts_with(|first: char| first.is_alphabetic() || "_$".contains(first));
        if !is_parameter_load {
            self.summary.lose_buffers(COMPUTED);
        } else if self.parameters.is_some() && !is_name {
            self.summary.space(PAYLOAD).lose(COMPUTED);
        }
    }

    fn add_load(&mut self, place: Place, size: u64) {
        match u64::try_from(place.offset) {
            Ok(offset) => self.summary.space(place.space).ranges.push([offset, size]),
            Err(_) => self.summary.space(place.space).lose(COMPUTED),
        }
    }

    /// Reads `(RESULT), NAME, (ARGUMENTS)`, in which both lists are optional.
    fn call(&mut self, operands: &str) {
        let mut lexer = Lexer::new(operands);
        if lexer.accept("(") {
            while !matches!(lexer.next(), ")" | "") {}
            lexer.accept(",");
        }
        let name = lexer.next();
        if let Some(&index) = self.declarations.functions.get(name) {
            self.summary.callees.push(Callee::Function(index));
        } else if ALLOCATING_FUNCTIONS.contains(&name) {
            self.summary.has_effects = true;
        } else if !PRINTING_FUNCTIONS.contains(&name) {
            self.summary.mark_partial(CALL_NOT_FOLLOWED);
            self.summary.lose_buffers(CALL_NOT_FOLLOWED);
        }
    }
}

fn signed_number(lexer: &mut Lexer<'_>) -> Option<i64> {
    let is_negative = lexer.accept("-");
    // Looking first saves building an error for each register.
    let is_number = lexer
        .peek()
        .starts_with(|first: char| first.is_ascii_digit());
    let number = i64::try_from(is_number.then(|| lexer.number())?.ok()?).ok()?;
    Some(if is_negative { -number } else { number })
}

/// Reads what follows the base of an address, up to its `]`.
fn displacement(lexer: &mut Lexer<'_>) -> Option<i64> {
    let added = if lexer.accept("+") {
        signed_number(lexer)?
    } else {
        0
    };
    lexer.accept("]").then_some(added)
}
