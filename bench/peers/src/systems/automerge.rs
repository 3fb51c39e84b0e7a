//! Automerge, with no patches logged. A document is saved compressed, and a catch-up uses its sync protocol with the
//! state that its docs advise keeping between connections. JSON is imported by its call for a large initial value.

use crate::replica::{Bytes, Edit, Expand, Mark, MarkValue, Nested, Object, Replica, RichText, Shape};
use automerge::iter::Span;
use automerge::marks::{self, ExpandMark};
use automerge::sync::{Message, State, SyncDoc};
use automerge::transaction::Transactable;
use automerge::{
    hydrate, ActorId, AutoCommit, AutoSerde, Change, ObjId, ObjType, ReadDoc, ScalarValue, ValueRef, ROOT,
};
use serde_json::Value;
use std::collections::HashMap;

pub struct Automerge {
    doc: AutoCommit,
    shape: Shape,
    root: ObjId,
    peer: State,
}

/// The key and the type of the container, unless that is the document itself.
fn container(shape: Shape) -> Option<(&'static str, ObjType)> {
    match shape {
        Shape::Map => None,
        Shape::List => Some(("queue", ObjType::List)),
        Shape::Text { .. } => Some(("text", ObjType::Text)),
        Shape::Tree => unreachable!("Automerge has no tree"),
    }
}

impl Automerge {
    fn open(doc: AutoCommit, shape: Shape) -> Self {
        let root = container(shape).map_or(ROOT, |(key, _)| doc.get(ROOT, key).unwrap().unwrap().1);
        Self { doc, shape, root, peer: State::new() }
    }

    /// Sends `other` the protocol's next message, and returns its size, which is 0 if there is none.
    fn send(&mut self, other: &mut Self) -> usize {
        let Some(message) = self.doc.sync().generate_sync_message(&mut self.peer) else { return 0 };
        let bytes = message.encode();
        other.doc.sync().receive_sync_message(&mut other.peer, Message::decode(&bytes).unwrap()).unwrap();
        bytes.len()
    }
}

impl Replica for Automerge {
    fn new(shape: Shape) -> Self {
        let mut doc = AutoCommit::new();
        if let Some((key, kind)) = container(shape) {
            // Every replica makes the very same first change, so that all of them share the container.
            doc.set_actor(ActorId::from([0]));
            doc.put_object(ROOT, key, kind).unwrap();
            doc.commit();
            doc.set_actor(ActorId::random());
        }
        Self::open(doc, shape)
    }

    fn load(shape: Shape, saved: &[u8]) -> Self {
        Self::open(AutoCommit::load(saved).unwrap(), shape)
    }

    fn save(&mut self) -> Bytes {
        self.doc.save()
    }

    fn change(&mut self, edits: &[Edit]) {
        let Self { doc, root, .. } = self;
        for edit in edits {
            match *edit {
                Edit::SetString(key, value) => doc.put(&*root, key, value),
                Edit::SetNumber(key, value) => doc.put(&*root, key, value as i64),
                Edit::Remove(key) => doc.delete(&*root, key),
                Edit::Append(value) => doc.insert(&*root, doc.length(&*root), value as i64),
                Edit::RemoveFirst => doc.delete(&*root, 0),
                Edit::Splice { at, deleted, text } => doc.splice_text(&*root, at, deleted as isize, text),
            }
            .unwrap();
        }
        doc.commit();
    }

    fn change_and_encode(&mut self, edits: &[Edit]) -> Bytes {
        self.change(edits);
        self.doc.get_last_local_change().unwrap().bytes().into_owned()
    }

    fn merge(&mut self, updates: &[Bytes]) {
        let changes: Vec<_> = updates.iter().map(|update| Change::try_from(update.as_slice()).unwrap()).collect();
        self.doc.apply_changes(changes).unwrap();
    }

    fn sync(&mut self, other: &mut Self) -> usize {
        for side in [&mut *self, &mut *other] {
            side.peer = State::decode(&side.peer.encode()).unwrap();
        }
        std::iter::repeat_with(|| self.send(other) + other.send(self)).take_while(|&bytes| bytes > 0).sum()
    }

    fn probe(&self, key: &str) -> bool {
        match self.shape {
            Shape::Map => self.doc.get(ROOT, key).unwrap().is_some(),
            Shape::List => self.doc.get(&self.root, 0).unwrap().is_some(),
            Shape::Text { .. } => !self.doc.text(&self.root).unwrap().is_empty(),
            Shape::Tree => unreachable!(),
        }
    }

    fn read_all(&self) -> impl Sized {
        self.doc.hydrate(&self.root, None).unwrap()
    }

    fn content(&self) -> Value {
        match self.shape {
            Shape::Map => self.doc.map_range(ROOT, ..).map(|item| (item.key, scalar(item.value))).collect(),
            Shape::List => self.doc.list_range(&self.root, ..).map(|item| scalar(item.value)).collect(),
            Shape::Text { .. } => self.doc.text(&self.root).unwrap().into(),
            Shape::Tree => unreachable!(),
        }
    }
}

fn hydrated_map(object: Object) -> hydrate::Map {
    object.into_iter().map(|(key, value)| (key, hydrated(value))).collect::<HashMap<_, _>>().into()
}

fn hydrated(value: Value) -> hydrate::Value {
    match value {
        Value::Object(object) => hydrated_map(object).into(),
        Value::Array(array) => array.into_iter().map(hydrated).collect::<Vec<_>>().into(),
        Value::String(string) => ScalarValue::from(string).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap().into(), Into::into),
        Value::Bool(truth) => ScalarValue::Boolean(truth).into(),
        Value::Null => ScalarValue::Null.into(),
    }
}

impl Nested for Automerge {
    fn import(&mut self, object: Object) {
        self.doc.init_root_from_hydrate(&hydrated_map(object)).unwrap();
        self.doc.commit();
    }

    fn has(&self, path: &[&str], key: &str) -> bool {
        let map = path.iter().fold(ROOT, |map, &key| self.doc.get(map, key).unwrap().unwrap().1);
        self.doc.get(map, key).unwrap().is_some()
    }

    fn to_json_text(&self) -> String {
        serde_json::to_string(&AutoSerde::from(&self.doc)).unwrap()
    }
}

impl RichText for Automerge {
    fn mark(&mut self, Mark { from, to, name, value, expand }: &Mark) {
        let expand = match expand {
            Expand::After => ExpandMark::After,
            Expand::Both => ExpandMark::Both,
            Expand::None => ExpandMark::None,
        };
        let Self { doc, root, .. } = self;
        match value {
            MarkValue::Unmark => doc.unmark(&*root, name, *from, *to, expand),
            MarkValue::True => doc.mark(&*root, marks::Mark::new(name.clone(), true, *from, *to), expand),
            MarkValue::String(value) => {
                doc.mark(&*root, marks::Mark::new(name.clone(), value.as_str(), *from, *to), expand)
            }
        }
        .unwrap();
        doc.commit();
    }

    fn read_spans(&self) -> Vec<impl Sized> {
        self.doc.spans(&self.root).unwrap().collect()
    }

    fn spans(&self) -> Vec<(String, Value)> {
        let span = |span| {
            let Span::Text { text, marks } = span else { unreachable!("the text has no blocks") };
            let marks = marks.iter().flat_map(|marks| marks.iter());
            (text, marks.map(|(name, value)| (name, serde_json::to_value(value).unwrap())).collect())
        };
        self.doc.spans(&self.root).unwrap().map(span).collect()
    }
}

fn scalar(value: ValueRef) -> Value {
    serde_json::to_value(value.into_value().into_scalar().unwrap()).unwrap()
}
