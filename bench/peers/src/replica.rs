//! What the workloads ask of a library.

pub type Bytes = Vec<u8>;

/// The one container that a document holds.
#[derive(Clone, Copy)]
pub enum Shape {
    Map,
    List,
    Tree,
    /// `ascii` promises that the text's bytes are its code points.
    Text {
        ascii: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Edit<'a> {
    SetString(&'a str, &'a str),
    SetNumber(&'a str, usize),
    Remove(&'a str),
    Append(usize),
    RemoveFirst,
    /// Positions are in code points.
    Splice {
        at: usize,
        deleted: usize,
        text: &'a str,
    },
}

/// A document with a writer of its own, and a handle to its container. Any failure is a panic.
pub trait Replica: Sized {
    fn new(shape: Shape) -> Self;
    fn load(shape: Shape, saved: &[u8]) -> Self;
    /// The whole document, in the library's best encoding.
    fn save(&mut self) -> Bytes;
    /// The same with its history cut, if the library can do that.
    fn save_shallow(&mut self) -> Option<Bytes> {
        None
    }

    /// Makes the edits as one transaction.
    fn change(&mut self, edits: &[Edit]);
    /// The same, and returns what a peer needs of it.
    fn change_and_encode(&mut self, edits: &[Edit]) -> Bytes;
    /// Merges such updates, as a batch if the library has a way to.
    fn merge(&mut self, updates: &[Bytes]);
    /// Gives each replica what the other has, and returns the bytes that were sent, in both directions.
    fn sync(&mut self, other: &mut Self) -> usize;

    /// Reads the map's `key`, the first element or node, or the whole text, and says whether it is there.
    fn probe(&self, key: &str) -> bool;
    /// Reads everything into the library's own type for values.
    fn read_all(&self) -> impl Sized;
    /// The container as JSON, for checks. It is never timed.
    fn content(&self) -> serde_json::Value;
}

pub type Object = serde_json::Map<String, serde_json::Value>;

/// A replica of `Shape::Map` that holds maps and lists in it, each as a container that can be edited.
pub trait Nested: Replica {
    /// Writes it to an empty replica as one transaction. A string is a value, and no text.
    fn import(&mut self, object: Object);
    /// Reads `key` of the map at the end of `path`, and says whether it is there.
    fn has(&self, path: &[&str], key: &str) -> bool;
    fn to_json_text(&self) -> String;
}

/// Which ends of a mark take in what is typed there.
#[derive(Clone, Copy)]
pub enum Expand {
    After,
    Both,
    None,
}

#[derive(Clone)]
pub enum MarkValue {
    /// Takes the mark away.
    Unmark,
    True,
    String(String),
}

#[derive(Clone)]
pub struct Mark {
    pub from: usize,
    pub to: usize,
    pub name: String,
    pub value: MarkValue,
    pub expand: Expand,
}

/// A replica of `Shape::Text` that has marks.
pub trait RichText: Replica {
    /// Tells a library that must know it beforehand how each name expands. A name ends at its colon.
    fn declare(&mut self, _names: &[(&str, Expand)]) {}
    /// Makes it as one transaction.
    fn mark(&mut self, mark: &Mark);
    /// Reads the text with its marks into the library's own type for spans.
    fn read_spans(&self) -> Vec<impl Sized>;
    /// Each span's text, and its marks as a JSON object or null, for checks. It is never timed.
    fn spans(&self) -> Vec<(String, serde_json::Value)>;
}

/// A replica of `Shape::Tree`. A parent of `None` is the top, and each edit is one transaction.
pub trait Tree: Replica {
    type Node: Copy;
    /// Appends a node that holds `number`.
    fn add_node(&mut self, parent: Option<Self::Node>, number: usize) -> Self::Node;
    fn move_node(&mut self, node: Self::Node, parent: Option<Self::Node>, index: usize);
    /// What `other` lacks, as one update.
    fn update_for(&self, other: &Self) -> Bytes;
    /// The children in order, each with its number, for checks.
    fn children(&self, parent: Option<Self::Node>) -> Vec<(Self::Node, usize)>;
}
