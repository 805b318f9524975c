//! Class and alias templates. Each is passed over where it stands, and read again for each use.

use std::ops::Range;
use std::rc::Rc;

use super::attributes::Attributes;
use super::library::without_namespace;
use super::parser::Parser;
use super::records::OpenRecord;
use super::scope::{Entity, ScopeId};
use super::types::{Layout, Type};
use crate::bytes::{Error, Result};

pub struct Template {
    scope: ScopeId,
    /// The positions of the `<` before its parameters, and of what follows their `>`.
    parameters: usize,
    body: usize,
    /// Why no use of it can be laid out.
    fault: Option<Error>,
}

impl Parser {
    pub fn template(&mut self, open: Option<&mut OpenRecord>) -> Result<()> {
        self.skip();
        let parameters = self.position;
        if self.peek() == "<" {
            self.skip_angles()?;
        }
        let body = self.position;
        if !matches!(self.peek(), "struct" | "class" | "union" | "using")
            && let Some(list) = self.parameters_position(open.is_some())
        {
            // Its parameters hide any outer types of the same names.
            let scope = self.scopes.add(self.scopes.current, None);
            return self.within(scope, |parser| {
                parser.hide_parameters(parameters..body);
                parser.function(list, open)
            });
        }
        let name = self.template_name();
        let is_specialisation = self.peek() == "<";
        self.position = body;
        self.skip_template_body();
        let Some(name) = name else {
            return Ok(());
        };
        let cause = format_args!(
            "{name} is a template with specialisations, which are not read. Write out the struct \
             that you use"
        );
        let template = Template {
            scope: self.scopes.current,
            parameters,
            body,
            fault: is_specialisation.then(|| self.error_at(body, cause)),
        };
        let earlier = self.scopes.own(self.scopes.current, &name);
        let is_spoiled =
            matches!(earlier, Some(Entity::Template(earlier)) if earlier.fault.is_some());
        let is_declaration = earlier.is_some() && self.position == body + 3;
        if !is_spoiled && !is_declaration {
            self.has_templates = true;
            self.scopes.define(&name, Entity::Template(template.into()));
        }
        Ok(())
    }

    fn hide_parameters(&mut self, list: Range<usize>) {
        for index in list {
            if matches!(self.text_at(index), "typename" | "class") {
                let name = self.spelling(index + 1..index + 2);
                let cause = format_args!("{name} is a template's parameter");
                let hidden = Type::new(&name, Err(self.error_at(index, cause)));
                self.scopes.define(&name, Entity::Type(hidden));
            }
        }
    }

    /// Reads up to the name of a class or an alias. `None` for any other template.
    fn template_name(&mut self) -> Option<Rc<str>> {
        if !matches!(&*self.take_word()?, "struct" | "class" | "union" | "using") {
            return None;
        }
        let mut name = None;
        while !self.is_at_end() && !matches!(self.peek(), "<" | ":" | "{" | "=" | ";" | "final") {
            match self.take_word() {
                Some(word) if self.peek() != "(" => name = Some(word),
                _ => self.skip(),
            }
        }
        name
    }

    fn skip_template_body(&mut self) {
        self.skip_to(&[";"]);
        self.take(";");
    }

    /// Reads the `<…>` after a name that began at `start`. `None` if the template is not known.
    pub fn instance(&mut self, template: Option<Entity>, start: usize) -> Result<Option<Type>> {
        let angle = self.position;
        let name = self.spelling(start..angle);
        self.skip_angles()?;
        let end = self.position;
        self.position = angle;
        let instance = match template {
            Some(Entity::Template(template)) => {
                Some(self.nested(|parser| parser.instantiate(&template)))
            }
            _ if without_namespace(&name) == "array" => Some(self.nested(Self::standard_array)),
            _ if self.libraries.opens_glm || name.starts_with("glm::") => {
                self.glm_instance(&name).map(Ok)
            }
            _ => None,
        };
        self.position = end;
        Ok(instance.map(|instance| instance.unwrap_or_else(|error| Type::new(&name, Err(error)))))
    }

    fn glm_instance(&mut self, name: &str) -> Option<Type> {
        let template = name.trim_start_matches("glm::");
        if !matches!(template, "vec" | "mat" | "qua") {
            return None;
        }
        let arguments = self.nested(Self::template_arguments).ok()?;
        let layout = self.libraries.glm_instance(template, &arguments)?;
        Some(Type::new(name, Ok(layout)))
    }

    fn standard_array(&mut self) -> Result<Type> {
        let arguments = self.template_arguments()?;
        let (element, length) = match &arguments[..] {
            [Entity::Type(element), Entity::Constant(length)] => (element, length),
            [_, Entity::Type(unknown)] => {
                return Err(self.unknown_value(&unknown.spelling, self.position));
            }
            _ => return Err(self.error("std::array takes a type and a length")),
        };
        let length = u64::try_from(length.clone()?.number)
            .ok()
            .filter(|&length| length > 0);
        let length = length.ok_or_else(|| self.error("this std::array needs a length above 0"))?;
        let mut array = element.array(Ok(Some(length)));
        array.layout = array.layout.map(|layout| Layout {
            is_c_array: false,
            ..layout
        });
        Ok(array)
    }

    fn template_arguments(&mut self) -> Result<Vec<Entity>> {
        self.expect("<")?;
        let mut arguments = Vec::new();
        while !self.take(">") {
            arguments.push(self.template_argument()?);
            if self.peek() != ">" {
                self.expect(",")?;
            }
        }
        Ok(arguments)
    }

    fn template_argument(&mut self) -> Result<Entity> {
        // Trying a number first would read nested arguments twice at each level.
        let start = self.position;
        let given = self.attempt(Self::type_name);
        let is_whole = matches!(self.peek(), "," | ">");
        if let Some(known) = given
            .as_ref()
            .filter(|given| is_whole && given.layout.is_ok())
        {
            return Ok(Entity::Type(known.clone()));
        }
        let end = std::mem::replace(&mut self.position, start);
        match (self.template_constant(), given) {
            (Err(_), Some(unknown)) if is_whole => {
                self.position = end;
                Ok(Entity::Type(unknown))
            }
            (value, _) => Ok(Entity::Constant(Ok(value?))),
        }
    }

    fn instantiate(&mut self, template: &Template) -> Result<Type> {
        if let Some(fault) = &template.fault {
            return Err(fault.clone());
        }
        let arguments = self.template_arguments()?;
        let scope = self.scopes.add(template.scope, None);
        let first_definition = self.definitions.len();
        let instance = self.within(scope, |parser| {
            parser.position = template.parameters;
            parser.bind(arguments, template.body)?;
            parser.position = template.body;
            if !parser.take("using") {
                return parser.tagged_type(Attributes::default());
            }
            parser.skip_to(&["="]);
            parser.expect("=")?;
            Ok(parser.aliased_type())
        });
        // Only an alias lists an instance, and takes its members' names from the nameless entry.
        let own = self.definitions.drain(first_definition..).next_back();
        self.definitions.extend(own.map(|own| super::Definition {
            name: String::new(),
            ..own
        }));
        instance
    }

    /// Defines each parameter as its argument, or else as its default.
    fn bind(&mut self, arguments: Vec<Entity>, end: usize) -> Result<()> {
        let mut arguments = arguments.into_iter();
        self.expect("<")?;
        while self.position + 1 < end {
            self.skip_to(&[",", "=", "<", ">", "..."]);
            if matches!(self.peek(), "<" | "...") || self.is_at_end() {
                return Err(self.error("this template's parameters are not read"));
            }
            let name = self.spelling(self.position - 1..self.position);
            let default = match self.take("=") {
                true => Some(self.template_argument()?),
                false => None,
            };
            let missing = || self.error(format_args!("no argument is given for {name}"));
            let mut argument = arguments.next().or(default).ok_or_else(missing)?;
            if let Entity::Type(given) = &mut argument {
                given.is_argument = true;
            }
            self.scopes.define(&name, argument);
            self.skip();
        }
        Ok(())
    }
}
