//! Yrs, with garbage collection on. As its docs advise, a document is saved in the v2 encoding and one edit is sent in
//! v1. A catch-up takes whichever is smaller. It has no setting for how a mark expands.

use crate::replica::{Bytes, Edit, Mark, MarkValue, Nested, Object, Replica, RichText, Shape};
use serde_json::Value;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::OnceLock;
use yrs::block::ClientID;
use yrs::types::text::{Diff, YChange};
use yrs::types::{Attrs, ToJson};
use yrs::updates::{decoder::Decode, encoder::Encode};
use yrs::{Any, Array, ArrayRef, Doc, GetString, Map, MapRef, OffsetKind, Options, ReadTxn, StateVector};
use yrs::{In, Text, TextRef, Transact, TransactionMut, Update};

pub struct Yrs {
    doc: Doc,
    root: Root,
}

enum Root {
    Map(MapRef),
    List(ArrayRef),
    Text(TextRef),
}

impl Yrs {
    fn edit(&self, edits: &[Edit]) -> TransactionMut<'_> {
        let mut txn = self.doc.transact_mut();
        for edit in edits {
            match (&self.root, *edit) {
                (Root::Map(map), Edit::SetString(key, value)) => _ = map.insert(&mut txn, key, value),
                (Root::Map(map), Edit::SetNumber(key, value)) => _ = map.insert(&mut txn, key, value as i32),
                (Root::Map(map), Edit::Remove(key)) => _ = map.remove(&mut txn, key),
                (Root::List(list), Edit::Append(value)) => _ = list.push_back(&mut txn, value as i32),
                (Root::List(list), Edit::RemoveFirst) => list.remove(&mut txn, 0),
                (Root::Text(root), Edit::Splice { at, deleted, text }) => {
                    if deleted > 0 {
                        root.remove_range(&mut txn, at as u32, deleted as u32);
                    }
                    if !text.is_empty() {
                        root.insert(&mut txn, at as u32, text);
                    }
                }
                _ => unreachable!("the edit does not fit the shape"),
            }
        }
        txn
    }

    /// What `other` lacks, and the bytes of the question and the answer.
    fn answer(&self, other: &Self) -> (Update, usize) {
        let asked = other.doc.transact().state_vector().encode_v1();
        let known = StateVector::decode_v1(&asked).unwrap();
        let txn = self.doc.transact();
        let (v1, v2) = (txn.encode_diff_v1(&known), txn.encode_diff_v2(&known));
        let update = if v1.len() < v2.len() { Update::decode_v1(&v1) } else { Update::decode_v2(&v2) };
        (update.unwrap(), asked.len() + v1.len().min(v2.len()))
    }

    fn to_any(&self) -> Any {
        let txn = self.doc.transact();
        match &self.root {
            Root::Map(map) => map.to_json(&txn),
            Root::List(list) => list.to_json(&txn),
            Root::Text(text) => text.get_string(&txn).into(),
        }
    }

    fn map(&self) -> &MapRef {
        let Root::Map(map) = &self.root else { unreachable!("the shape is no map") };
        map
    }

    fn text(&self) -> &TextRef {
        let Root::Text(text) = &self.root else { unreachable!("the shape is no text") };
        text
    }

    fn diff(&self) -> Vec<Diff<YChange>> {
        self.text().diff(&self.doc.transact(), YChange::identity)
    }
}

impl Replica for Yrs {
    fn new(shape: Shape) -> Self {
        // Yrs does not count code points. No trace has one that takes two UTF-16 units.
        let offset_kind = if let Shape::Text { ascii: false } = shape { OffsetKind::Utf16 } else { OffsetKind::Bytes };
        let mut options = Options { offset_kind, ..Options::default() };
        if let Shape::Text { .. } = shape {
            // Yrs ends with the recorded text of the concurrent trace only if the agents' ids are in their order.
            static MADE: AtomicU64 = AtomicU64::new(0);
            static FIRST: OnceLock<u64> = OnceLock::new();
            let first = FIRST.get_or_init(|| options.client_id.get() / 2);
            options.client_id = ClientID::new(first + MADE.fetch_add(1, Ordering::Relaxed));
        }
        let doc = Doc::with_options(options);
        // A one-letter name, since each update to a new key repeats it.
        let root = match shape {
            Shape::Map => Root::Map(doc.get_or_insert_map("m")),
            Shape::List => Root::List(doc.get_or_insert_array("queue")),
            Shape::Text { .. } => Root::Text(doc.get_or_insert_text("text")),
            Shape::Tree => unreachable!("Yrs has no tree"),
        };
        Self { doc, root }
    }

    fn load(shape: Shape, saved: &[u8]) -> Self {
        let loaded = Self::new(shape);
        loaded.doc.transact_mut().apply_update(Update::decode_v2(saved).unwrap()).unwrap();
        loaded
    }

    fn save(&mut self) -> Bytes {
        self.doc.transact().encode_state_as_update_v2(&StateVector::default())
    }

    fn change(&mut self, edits: &[Edit]) {
        self.edit(edits);
    }

    fn change_and_encode(&mut self, edits: &[Edit]) -> Bytes {
        self.edit(edits).encode_update_v1()
    }

    fn merge(&mut self, updates: &[Bytes]) {
        let mut txn = self.doc.transact_mut();
        updates.iter().for_each(|update| txn.apply_update(Update::decode_v1(update).unwrap()).unwrap());
    }

    fn sync(&mut self, other: &mut Self) -> usize {
        let ((ours, sent), (theirs, received)) = (self.answer(other), other.answer(self));
        other.doc.transact_mut().apply_update(ours).unwrap();
        self.doc.transact_mut().apply_update(theirs).unwrap();
        sent + received
    }

    fn probe(&self, key: &str) -> bool {
        let txn = self.doc.transact();
        match &self.root {
            Root::Map(map) => map.get(&txn, key).is_some(),
            Root::List(list) => list.get(&txn, 0).is_some(),
            Root::Text(text) => !text.get_string(&txn).is_empty(),
        }
    }

    fn read_all(&self) -> impl Sized {
        self.to_any()
    }

    fn content(&self) -> Value {
        serde_json::to_value(self.to_any()).unwrap()
    }
}

fn prelim(value: Value) -> In {
    match value {
        Value::Object(object) => In::Map(object.into_iter().map(|(key, value)| (key, prelim(value))).collect()),
        Value::Array(array) => In::Array(array.into_iter().map(prelim).collect()),
        scalar => In::Any(serde_json::from_value(scalar).unwrap()),
    }
}

impl Nested for Yrs {
    fn import(&mut self, object: Object) {
        let mut txn = self.doc.transact_mut();
        object.into_iter().for_each(|(key, value)| _ = self.map().insert(&mut txn, key, prelim(value)));
    }

    fn has(&self, path: &[&str], key: &str) -> bool {
        let txn = self.doc.transact();
        let map = path.iter().fold(self.map().clone(), |map, key| map.get(&txn, key).unwrap().cast().unwrap());
        map.get(&txn, key).is_some()
    }

    fn to_json_text(&self) -> String {
        serde_json::to_string(&self.to_any()).unwrap()
    }
}

impl RichText for Yrs {
    fn mark(&mut self, Mark { from, to, name, value, .. }: &Mark) {
        let value = match value {
            MarkValue::Unmark => Any::Null,
            MarkValue::True => true.into(),
            MarkValue::String(value) => value.as_str().into(),
        };
        let attributes = Attrs::from([(name.as_str().into(), value)]);
        self.text().format(&mut self.doc.transact_mut(), *from as u32, (to - from) as u32, attributes);
    }

    fn read_spans(&self) -> Vec<impl Sized> {
        self.diff()
    }

    fn spans(&self) -> Vec<(String, Value)> {
        let span = |Diff { insert, attributes, .. }: Diff<YChange>| {
            let marks = attributes.into_iter().flat_map(|attributes| *attributes);
            let marks = marks.map(|(name, value)| (name.to_string(), serde_json::to_value(value).unwrap()));
            (insert.cast().unwrap(), marks.collect())
        };
        self.diff().into_iter().map(span).collect()
    }
}
