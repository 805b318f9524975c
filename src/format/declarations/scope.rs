//! What each name stands for, in namespaces, structs and templates.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expression::Integer;
use super::templates::Template;
use super::types::Type;
use crate::bytes::Result;

/// A name is looked for in at most this many base classes and used namespaces of one scope.
const MOST_INHERITED: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct ScopeId(usize);

#[derive(Clone)]
pub enum Entity {
    Type(Type),
    Constant(Result<Integer>),
    Namespace(ScopeId),
    Template(Rc<Template>),
}

#[derive(Default)]
struct Scope {
    parent: Option<ScopeId>,
    /// As in `render::Light::`.
    prefix: String,
    names: FxHashMap<Rc<str>, Entity>,
    /// Its base classes, or the namespaces that it uses.
    inherited: Vec<ScopeId>,
}

pub struct Scopes {
    all: Vec<Scope>,
    pub current: ScopeId,
}

impl Entity {
    pub fn scope(&self) -> Option<ScopeId> {
        match self {
            Self::Type(own) => own.scope,
            Self::Namespace(scope) => Some(*scope),
            Self::Constant(_) | Self::Template(_) => None,
        }
    }
}

impl Scopes {
    pub fn new() -> Self {
        Self {
            all: vec![Scope::default()],
            current: ScopeId::default(),
        }
    }

    /// Makes a scope within `parent`.
    pub fn add(&mut self, parent: ScopeId, name: Option<&str>) -> ScopeId {
        let outer = self.all.get(parent.0).map_or("", |scope| &scope.prefix);
        let own = name.map(|name| format!("{name}::")).unwrap_or_default();
        self.all.push(Scope {
            parent: Some(parent),
            prefix: crate::text::shortened(&format!("{outer}{own}")),
            ..Scope::default()
        });
        ScopeId(self.all.len() - 1)
    }

    pub fn qualified(&self, name: &str) -> String {
        let scope = self.all.get(self.current.0);
        format!("{}{name}", scope.map_or("", |scope| &scope.prefix))
    }

    pub fn define(&mut self, name: &str, entity: Entity) {
        self.define_in(self.current, name, entity);
    }

    pub fn define_in(&mut self, scope: ScopeId, name: &str, entity: Entity) {
        if let Some(scope) = self.all.get_mut(scope.0) {
            scope.names.insert(name.into(), entity);
        }
    }

    /// Makes the names of `other` visible in the current scope.
    pub fn inherit(&mut self, other: ScopeId) {
        let further = self.all.get(other.0).map(|scope| scope.inherited.clone());
        if let Some(scope) = self.all.get_mut(self.current.0) {
            for added in [other].into_iter().chain(further.unwrap_or_default()) {
                if scope.inherited.len() < MOST_INHERITED && !scope.inherited.contains(&added) {
                    scope.inherited.push(added);
                }
            }
        }
    }

    /// Makes the names of every namespace visible in the global one.
    pub fn open_namespaces(&mut self) {
        let entities = self.all.iter().flat_map(|scope| scope.names.values());
        let namespaces = entities.filter_map(|entity| match entity {
            Entity::Namespace(scope) => Some(*scope),
            _ => None,
        });
        for namespace in namespaces.collect::<Vec<_>>() {
            self.inherit(namespace);
        }
    }

    /// Looks only among the names that the scope itself declares.
    pub fn own(&self, scope: ScopeId, name: &str) -> Option<&Entity> {
        self.all.get(scope.0)?.names.get(name)
    }

    pub fn find_in(&self, scope: ScopeId, name: &str) -> Option<Entity> {
        let inherited = &self.all.get(scope.0)?.inherited;
        let mut scopes = [&scope].into_iter().chain(inherited);
        let found = scopes.find_map(|&scope| self.own(scope, name))?;
        if let Entity::Type(declared) = found
            && let Some((home, tag)) = &declared.forward
        {
            return self.own(*home, tag).cloned();
        }
        Some(found.clone())
    }

    /// Looks from the current scope outwards.
    pub fn find(&self, name: &str) -> Option<Entity> {
        self.outwards(self.current)
            .find_map(|scope| self.find_in(scope, name))
    }

    pub fn depth(&self, scope: ScopeId) -> u64 {
        self.outwards(scope).count() as u64
    }

    fn outwards(&self, innermost: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(innermost), |scope| self.all.get(scope.0)?.parent)
    }
}
