//! diamond-types, which holds only text and has no transactions. `ListCRDT` keeps the text up to date as it is edited,
//! as the other libraries do. Deleted text is not stored a second time.

use crate::replica::{Bytes, Edit, Replica, Shape};
use diamond_types::list::encoding::{ENCODE_FULL, ENCODE_PATCH};
use diamond_types::list::ListCRDT;
use diamond_types::AgentId;
use std::hash::{BuildHasher, RandomState};

pub struct DiamondTypes {
    doc: ListCRDT,
    agent: AgentId,
}

impl DiamondTypes {
    fn open(mut doc: ListCRDT) -> Self {
        let random_name = format!("{:08x}", RandomState::new().hash_one(0) as u32);
        Self { agent: doc.get_or_create_agent_id(&random_name), doc }
    }

    fn text(&self) -> String {
        self.doc.branch.content().to_string()
    }
}

impl Replica for DiamondTypes {
    fn new(_: Shape) -> Self {
        Self::open(ListCRDT::new())
    }

    fn load(_: Shape, saved: &[u8]) -> Self {
        Self::open(ListCRDT::load_from(saved).unwrap())
    }

    fn save(&mut self) -> Bytes {
        self.doc.oplog.encode(ENCODE_FULL)
    }

    fn change(&mut self, edits: &[Edit]) {
        for edit in edits {
            let Edit::Splice { at, deleted, text } = *edit else { unreachable!("it holds only text") };
            if deleted > 0 {
                self.doc.delete_without_content(self.agent, at..at + deleted);
            }
            if !text.is_empty() {
                self.doc.insert(self.agent, at, text);
            }
        }
    }

    fn change_and_encode(&mut self, edits: &[Edit]) -> Bytes {
        let before = self.doc.oplog.local_version();
        self.change(edits);
        self.doc.oplog.encode_from(ENCODE_PATCH, &before)
    }

    fn merge(&mut self, updates: &[Bytes]) {
        let ListCRDT { oplog, branch } = &mut self.doc;
        updates.iter().for_each(|update| _ = oplog.decode_and_add(update).unwrap());
        branch.merge(oplog, oplog.local_version_ref());
    }

    fn sync(&mut self, _: &mut Self) -> usize {
        unreachable!("no workload on text has a catch-up")
    }

    fn probe(&self, _: &str) -> bool {
        !self.text().is_empty()
    }

    fn read_all(&self) -> impl Sized {
        self.text()
    }

    fn content(&self) -> serde_json::Value {
        self.text().into()
    }
}
