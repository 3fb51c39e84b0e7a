//! Loro. A document is saved as a snapshot, the mode that its docs advise for loading fast, and a replica that has
//! nothing yet is sent one too. Single edits come from its subscription to local updates. A tree keeps its siblings
//! in order, with no jitter, which is the default and the smallest.

use crate::replica::{Bytes, Edit, Expand, Mark, MarkValue, Nested, Object, Replica, RichText, Shape, Tree};
use loro::{ExpandType, ExportMode, LoroDoc, LoroList, LoroMap, LoroText, LoroTree, LoroValue, StyleConfig};
use loro::{StyleConfigMap, Subscription, ToJson, TreeID, VersionVector};
use serde_json::Value;
use std::sync::mpsc;

pub struct Loro {
    doc: LoroDoc,
    root: Root,
    /// Made when first needed, so that a replica that sends nothing encodes nothing.
    local_updates: Option<(Subscription, mpsc::Receiver<Bytes>)>,
}

enum Root {
    Map(LoroMap),
    List(LoroList),
    Text(LoroText),
    Tree(LoroTree),
}

impl Loro {
    fn open(doc: LoroDoc, shape: Shape) -> Self {
        let root = match shape {
            Shape::Map => Root::Map(doc.get_map("m")),
            Shape::List => Root::List(doc.get_list("queue")),
            Shape::Text { .. } => Root::Text(doc.get_text("text")),
            Shape::Tree => Root::Tree(doc.get_tree("tree")),
        };
        Self { doc, root, local_updates: None }
    }

    /// What `other` lacks, if anything, and the bytes of the question and the answer.
    fn answer(&self, other: &Self) -> (Option<Bytes>, usize) {
        let asked = other.doc.oplog_vv().encode();
        let known = VersionVector::decode(&asked).unwrap();
        if known.includes_vv(&self.doc.oplog_vv()) {
            return (None, asked.len());
        }
        let mode = if known.is_empty() { ExportMode::Snapshot } else { ExportMode::updates(&known) };
        let update = self.doc.export(mode).unwrap();
        let bytes = asked.len() + update.len();
        (Some(update), bytes)
    }

    fn to_value(&self) -> LoroValue {
        match &self.root {
            Root::Map(map) => map.get_value(),
            Root::List(list) => list.get_value(),
            Root::Text(text) => text.to_string().into(),
            Root::Tree(tree) => tree.get_value_with_meta(),
        }
    }

    fn map(&self) -> &LoroMap {
        let Root::Map(map) = &self.root else { unreachable!("the shape is no map") };
        map
    }

    fn text(&self) -> &LoroText {
        let Root::Text(text) = &self.root else { unreachable!("the shape is no text") };
        text
    }

    fn tree(&self) -> &LoroTree {
        let Root::Tree(tree) = &self.root else { unreachable!("the shape is no tree") };
        tree
    }
}

impl Replica for Loro {
    fn new(shape: Shape) -> Self {
        Self::open(LoroDoc::new(), shape)
    }

    fn load(shape: Shape, saved: &[u8]) -> Self {
        Self::open(LoroDoc::from_snapshot(saved).unwrap(), shape)
    }

    fn save(&mut self) -> Bytes {
        self.doc.export(ExportMode::Snapshot).unwrap()
    }

    fn save_shallow(&mut self) -> Option<Bytes> {
        Some(self.doc.export(ExportMode::shallow_snapshot(&self.doc.oplog_frontiers())).unwrap())
    }

    fn change(&mut self, edits: &[Edit]) {
        for edit in edits {
            match (&self.root, *edit) {
                (Root::Map(map), Edit::SetString(key, value)) => map.insert(key, value).unwrap(),
                (Root::Map(map), Edit::SetNumber(key, value)) => map.insert(key, value as i64).unwrap(),
                (Root::Map(map), Edit::Remove(key)) => map.delete(key).unwrap(),
                (Root::List(list), Edit::Append(value)) => list.push(value as i64).unwrap(),
                (Root::List(list), Edit::RemoveFirst) => list.delete(0, 1).unwrap(),
                // Not `splice`, which also copies out what it deletes.
                (Root::Text(root), Edit::Splice { at, deleted, text }) => {
                    if deleted > 0 {
                        root.delete(at, deleted).unwrap();
                    }
                    if !text.is_empty() {
                        root.insert(at, text).unwrap();
                    }
                }
                _ => unreachable!("the edit does not fit the shape"),
            }
        }
        self.doc.commit();
    }

    fn change_and_encode(&mut self, edits: &[Edit]) -> Bytes {
        self.local_updates.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel();
            (self.doc.subscribe_local_update(Box::new(move |update| sender.send(update.clone()).is_ok())), receiver)
        });
        self.change(edits);
        self.local_updates.as_ref().and_then(|(_, receiver)| receiver.try_iter().last()).unwrap()
    }

    fn merge(&mut self, updates: &[Bytes]) {
        match updates {
            [] => {}
            [update] => _ = self.doc.import(update).unwrap(),
            _ => _ = self.doc.import_batch(updates).unwrap(),
        }
    }

    fn sync(&mut self, other: &mut Self) -> usize {
        let ((ours, sent), (theirs, received)) = (self.answer(other), other.answer(self));
        other.merge(ours.as_slice());
        self.merge(theirs.as_slice());
        sent + received
    }

    fn probe(&self, key: &str) -> bool {
        match &self.root {
            Root::Map(map) => map.get(key).is_some(),
            Root::List(list) => list.get(0).is_some(),
            Root::Text(text) => !text.to_string().is_empty(),
            Root::Tree(tree) => {
                tree.roots().first().is_some_and(|&node| tree.get_meta(node).unwrap().get(key).is_some())
            }
        }
    }

    fn read_all(&self) -> impl Sized {
        self.to_value()
    }

    fn content(&self) -> Value {
        serde_json::to_value(self.to_value()).unwrap()
    }
}

fn fill_map(map: &LoroMap, object: Object) {
    for (key, value) in object {
        match value {
            Value::Object(object) => fill_map(&map.insert_container(&key, LoroMap::new()).unwrap(), object),
            Value::Array(array) => fill_list(&map.insert_container(&key, LoroList::new()).unwrap(), array),
            scalar => map.insert(&key, scalar).unwrap(),
        }
    }
}

fn fill_list(list: &LoroList, array: Vec<Value>) {
    for value in array {
        match value {
            Value::Object(object) => fill_map(&list.push_container(LoroMap::new()).unwrap(), object),
            Value::Array(array) => fill_list(&list.push_container(LoroList::new()).unwrap(), array),
            scalar => list.push(scalar).unwrap(),
        }
    }
}

impl Nested for Loro {
    fn import(&mut self, object: Object) {
        fill_map(self.map(), object);
        self.doc.commit();
    }

    fn has(&self, path: &[&str], key: &str) -> bool {
        let child = |map: LoroMap, key: &&str| map.get(key).unwrap().into_container().unwrap().into_map().unwrap();
        path.iter().fold(self.map().clone(), child).get(key).is_some()
    }

    fn to_json_text(&self) -> String {
        self.map().get_deep_value().to_json()
    }
}

impl RichText for Loro {
    fn declare(&mut self, names: &[(&str, Expand)]) {
        let mut styles = StyleConfigMap::new();
        for &(name, expand) in names {
            let expand = match expand {
                Expand::After => ExpandType::After,
                Expand::Both => ExpandType::Both,
                Expand::None => ExpandType::None,
            };
            styles.insert(name.into(), StyleConfig { expand });
        }
        self.doc.config_text_style(styles);
    }

    fn mark(&mut self, Mark { from, to, name, value, .. }: &Mark) {
        match value {
            MarkValue::Unmark => self.text().unmark(*from..*to, name),
            MarkValue::True => self.text().mark(*from..*to, name, true),
            MarkValue::String(value) => self.text().mark(*from..*to, name, value.as_str()),
        }
        .unwrap();
        self.doc.commit();
    }

    // Not `to_delta`, which converts this once more.
    fn read_spans(&self) -> Vec<impl Sized> {
        self.text().get_richtext_value().into_list().unwrap().unwrap()
    }

    fn spans(&self) -> Vec<(String, Value)> {
        let spans = serde_json::to_value(self.text().get_richtext_value()).unwrap();
        let spans = spans.as_array().unwrap().iter();
        spans.map(|span| (span["insert"].as_str().unwrap().into(), span["attributes"].clone())).collect()
    }
}

impl Tree for Loro {
    type Node = TreeID;

    fn add_node(&mut self, parent: Option<TreeID>, number: usize) -> TreeID {
        let node = self.tree().create(parent).unwrap();
        self.tree().get_meta(node).unwrap().insert("number", number as i64).unwrap();
        self.doc.commit();
        node
    }

    fn move_node(&mut self, node: TreeID, parent: Option<TreeID>, index: usize) {
        self.tree().mov_to(node, parent, index).unwrap();
        self.doc.commit();
    }

    fn update_for(&self, other: &Self) -> Bytes {
        self.answer(other).0.unwrap()
    }

    fn children(&self, parent: Option<TreeID>) -> Vec<(TreeID, usize)> {
        let number = |node| self.tree().get_meta(node).unwrap().get("number").unwrap().get_deep_value().into_i64();
        let children = self.tree().children(parent).unwrap_or_default();
        children.into_iter().map(|node| (node, number(node).unwrap() as usize)).collect()
    }
}
