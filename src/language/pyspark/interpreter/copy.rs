//! Copies of a program's variables, for a trial run and for a UDF. Nothing that is done to one reaches the original.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::iterator::{Iter, State};
use super::{Function, Instance, Partial, Scope};
use crate::language::pyspark::limits;
use crate::language::pyspark::object::{Dict, Method, Object, Shared};

/// Two names for one object stay two names for one copy. Each copy is filed under the address of its original.
#[derive(Default)]
pub(crate) struct Copier {
    objects: HashMap<usize, Object>,
    namespaces: HashMap<usize, Shared<HashMap<String, Object>>>,
    depth: usize,
}

fn address<T: ?Sized>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

impl Copier {
    pub(crate) fn variables(&mut self, variables: &IndexMap<String, Object>) -> IndexMap<String, Object> {
        variables.iter().map(|(name, object)| (name.clone(), self.copy(object))).collect()
    }

    pub(crate) fn copy(&mut self, object: &Object) -> Object {
        let address = match object {
            _ if self.depth > limits::NESTING.0 => return object.clone(),
            Object::View(view, entries) => return Object::View(*view, self.dict(entries)),
            Object::List(items) => items.address(),
            Object::Dict(entries) => entries.address(),
            Object::Set(items) => items.address(),
            Object::Iterator(iterator) => iterator.address(),
            Object::Reader(files) => files.address(),
            Object::Schema(fields) => fields.address(),
            Object::Tuple(items) if items.iter().any(|item| item.weight() >= 8) => address(items),
            Object::Function(function) => address(function),
            Object::Method(method) => address(method),
            Object::Partial(partial) => address(partial),
            Object::Instance(instance) => address(instance),
            Object::Udf(udf) => address(udf),
            _ => return object.clone(),
        };
        if let Some(known) = self.objects.get(&address) {
            return known.clone();
        }
        self.depth += 1;
        let copy = self.first_copy(object, address);
        self.depth -= 1;
        self.objects.entry(address).or_insert(copy).clone()
    }

    /// What can contain itself is filed before its parts are copied.
    fn first_copy(&mut self, object: &Object, address: usize) -> Object {
        match object {
            Object::List(items) => {
                let copy = Shared::new(Vec::new());
                self.objects.insert(address, Object::List(copy.clone()));
                let items = items.get().iter().map(|item| self.copy(item)).collect();
                *copy.lock() = items;
                Object::List(copy)
            }
            Object::Dict(entries) => {
                let (copy, mut entries) = (Shared::new(Dict::new()), entries.get());
                self.objects.insert(address, Object::Dict(copy.clone()));
                entries.values_mut().for_each(|(_, value)| self.replace(value));
                *copy.lock() = entries;
                Object::Dict(copy)
            }
            Object::Iterator(iterator) => {
                let (copy, mut state) = (Iter::new(iterator.name, State::Done), iterator.state.get());
                self.objects.insert(address, Object::Iterator(copy.clone()));
                state.iter_mut().for_each(|state| self.replace_in_state(state));
                *copy.state.lock() = state;
                Object::Iterator(copy)
            }
            Object::Set(items) => Object::Set(Shared::new(items.get())),
            Object::Reader(files) => Object::Reader(Shared::new(files.get())),
            Object::Schema(fields) => Object::Schema(Shared::new(fields.get())),
            Object::Tuple(items) => Object::tuple(items.iter().map(|item| self.copy(item))),
            Object::Function(function) => {
                let mut copy = Function::clone(function);
                copy.defaults().for_each(|default| self.replace(default));
                copy.closure = copy.closure.map(|scope| self.scope(&scope));
                Object::Function(Arc::new(copy))
            }
            Object::Method(method) => {
                Object::Method(Arc::new(Method { receiver: self.copy(&method.receiver), name: method.name.clone() }))
            }
            Object::Partial(partial) => {
                let mut args = partial.args.clone();
                let given = args.positional.iter_mut().chain(args.keywords.iter_mut().map(|(_, arg)| arg));
                given.for_each(|arg| self.replace(&mut arg.object));
                Object::Partial(Arc::new(Partial { function: self.copy(&partial.function), args }))
            }
            Object::Instance(instance) => {
                let mut copy = Instance::clone(instance);
                copy.attributes = self.namespace(&instance.attributes);
                if let Some(parent) = &mut copy.parent
                    && let Object::Instance(copied) = self.copy(&Object::Instance(parent.clone()))
                {
                    *parent = copied;
                }
                Object::Instance(Arc::new(copy))
            }
            Object::Udf(udf) => Object::Udf(Arc::new(udf.copied(self))),
            _ => object.clone(),
        }
    }

    fn replace(&mut self, object: &mut Object) {
        *object = self.copy(object);
    }

    fn replace_in_state(&mut self, state: &mut State) {
        let (objects, sources): (Vec<&mut Object>, Vec<&mut Iter>) = match state {
            State::Done => return,
            State::Sequence { of, .. } => (vec![of], Vec::new()),
            State::Keyed { of: object, keys: source, .. } | State::Filter { test: object, source, .. } => {
                (vec![object], vec![source])
            }
            State::Generator(generator) => {
                generator.scope = self.scope(&generator.scope);
                (Vec::new(), generator.loops.iter_mut().collect())
            }
            State::Map { function, sources, .. } => (vec![function], sources.iter_mut().collect()),
            State::Zip { sources, .. } => (Vec::new(), sources.iter_mut().collect()),
            State::Chain { sources, current } => (Vec::new(), current.iter_mut().chain([sources]).collect()),
            State::Pairwise { source, last } => (last.iter_mut().collect(), vec![source]),
            State::Accumulate { function, source, total, .. } => {
                (total.iter_mut().chain([function]).collect(), vec![source])
            }
        };
        objects.into_iter().for_each(|object| self.replace(object));
        for source in sources {
            if let Object::Iterator(copy) = self.copy(&Object::Iterator(source.clone())) {
                *source = copy;
            }
        }
    }

    fn dict(&mut self, entries: &Shared<Dict>) -> Shared<Dict> {
        if let Object::Dict(copy) = self.copy(&Object::Dict(entries.clone())) { copy } else { entries.clone() }
    }

    fn scope(&mut self, scope: &Scope) -> Arc<Scope> {
        let (variables, parent) =
            (self.namespace(&scope.variables), scope.parent.as_ref().map(|parent| self.scope(parent)));
        Arc::new(Scope { variables, locals: scope.locals.clone(), parent })
    }

    fn namespace(&mut self, names: &Shared<HashMap<String, Object>>) -> Shared<HashMap<String, Object>> {
        if let Some(known) = self.namespaces.get(&names.address()) {
            return known.clone();
        }
        let (copy, mut values) = (Shared::new(HashMap::new()), names.get());
        self.namespaces.insert(names.address(), copy.clone());
        values.values_mut().for_each(|value| self.replace(value));
        *copy.lock() = values;
        copy
    }
}
