//! A command that has been parsed, and binding it to a world each time that it runs.

use std::sync::Arc;

use loam_protocol::{EntityId, Text};

use crate::{
    Arguments, Caller, Resolver, Target, Value, coordinates::Coordinates, message::Message,
    resolver::find_one,
};

/// A command's arguments, with selectors and coordinates still as they were written.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    /// As in [`Arguments`], the terms may end before the names do.
    names: Arc<[Box<str>]>,
    terms: Vec<Term>,
}

/// One argument as it was written. All but the fixed ones depend on where and when they are used.
#[derive(Clone, Debug)]
pub(crate) enum Term {
    Fixed(Value),
    Point(Coordinates),
    Target(Target, Arity),
    Message(Message),
}

/// What an argument does with the entities that it selects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Arity {
    /// The command runs once for each.
    Each {
        only_players: bool,
    },
    One,
    /// The argument is how many there are.
    Count,
}

impl Draft {
    pub(crate) fn new(names: Arc<[Box<str>]>, terms: Vec<Term>) -> Self {
        Self { names, terms }
    }

    /// An argument that is a word or text.
    pub fn text_mut(&mut self, name: &str) -> Option<&mut String> {
        let index = self.index_of(name)?;
        match self.terms.get_mut(index)? {
            Term::Fixed(Value::Text(text)) => Some(text),
            _ => None,
        }
    }

    /// Removes an argument that is a word or text.
    pub fn take_text(&mut self, name: &str) -> Option<String> {
        let text = std::mem::take(self.text_mut(name)?);
        let index = self.index_of(name)?;
        self.terms.remove(index);
        if index < self.terms.len() {
            self.names = [&self.names[..index], &self.names[index + 1..]].concat().into();
        }
        Some(text)
    }

    /// Whether binding can give more than one call.
    pub fn fans_out(&self) -> bool {
        self.terms
            .iter()
            .any(|term| matches!(term, Term::Target(Target::Selected(_), Arity::Each { .. })))
    }

    /// Fails if a selector finds nobody.
    pub fn bind<R: Resolver>(
        &self,
        caller: Caller,
        scope: R::Scope,
        world: &mut R,
    ) -> Result<Calls<R::Call>, Text> {
        let (mut values, mut targets) = (Vec::with_capacity(self.terms.len()), None);
        for term in &self.terms {
            let value = match term {
                Term::Fixed(value) => value.clone(),
                Term::Point(coordinates) => {
                    let (origin, look) = R::viewpoint(scope);
                    Value::Point(coordinates.resolve(origin, look)?)
                }
                Term::Message(message) => Value::Message(message.fill(scope, world)?),
                Term::Target(target, Arity::One) => Value::Entity(find_one(world, target, scope)?),
                Term::Target(target, Arity::Count) => {
                    Value::Number(world.find_targets(target, scope, false).len() as f64)
                }
                Term::Target(target, Arity::Each { only_players }) => {
                    let ids = world.find_targets(target, scope, *only_players);
                    let first = *ids.first().ok_or_else(|| target.not_found())?;
                    targets = (ids.len() > 1).then(|| (values.len(), ids.into_iter()));
                    Value::Entity(first)
                }
            };
            values.push(value);
        }
        let arguments = Arguments::new(Arc::clone(&self.names), values);
        Ok(Calls { call: Some(R::new_call(caller, scope, arguments)), targets })
    }

    /// Keeps only the arguments that need no world.
    pub fn into_arguments(self) -> Arguments {
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (name, term) in self.names.iter().zip(self.terms) {
            if let Term::Fixed(value) = term {
                names.push(name.clone());
                values.push(value);
            }
        }
        Arguments::new(names.into(), values)
    }

    fn index_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| **known == *name)
    }
}

/// One call for each target, as they were found when the command began. There is at least one.
pub struct Calls<C> {
    call: Option<C>,
    /// The index of the argument that takes each target in turn, and the targets.
    targets: Option<(usize, std::vec::IntoIter<EntityId>)>,
}

impl<C: Clone + AsMut<Arguments>> Iterator for Calls<C> {
    type Item = C;

    fn next(&mut self) -> Option<C> {
        let Some((index, targets)) = &mut self.targets else { return self.call.take() };
        let (target, mut call) = (targets.next()?, self.call.clone()?);
        call.as_mut().set(*index, Value::Entity(target));
        Some(call)
    }
}
