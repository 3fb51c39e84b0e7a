//! Each peer as a `Replica`, with its default options unless its file says otherwise.

mod automerge;
mod diamond_types;
mod loro;
mod yrs;

pub use self::{automerge::Automerge, diamond_types::DiamondTypes, loro::Loro, yrs::Yrs};
