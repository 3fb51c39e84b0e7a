//! Replays a recording of real typing, as `bench/document/typing.cpp` does.

use crate::measure::{report, report_shallow_size, report_time, save_and_load, Memory};
use crate::replica::{Bytes, Edit, Replica, Shape};
use serde_json::Value;
use std::{fs::File, io::BufReader};

/// How many steps of one person's typing a keystroke's mean size is taken from.
const SAMPLED_STEPS: usize = 20_000;

/// One transaction.
pub struct Step<'a> {
    pub edits: &'a [Edit<'a>],
    agent: usize,
    parents: Vec<usize>,
}

pub fn read(name: &str) -> Value {
    let path = format!("{}/traces/{name}.json.gz", std::env::var("AUNAR_TEST_DATA").expect("AUNAR_TEST_DATA is set"));
    let file = File::open(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    serde_json::from_reader(BufReader::new(flate2::read::GzDecoder::new(file))).unwrap()
}

fn number(value: &Value) -> usize {
    value.as_u64().unwrap_or(0) as usize
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// All the edits in one array, and all their text in one string, so that reading them costs next to nothing.
fn edits_of(trace: &Value) -> &'static [Edit<'static>] {
    let patches = || items(&trace["txns"]).flat_map(|transaction| items(&transaction["patches"]));
    let mut typed: &str = patches().map(|patch| patch[2].as_str().unwrap()).collect::<String>().leak();
    let splice = |patch: &Value| {
        let text;
        (text, typed) = typed.split_at(patch[2].as_str().unwrap().len());
        Edit::Splice { at: number(&patch[0]), deleted: number(&patch[1]), text }
    };
    patches().map(splice).collect::<Vec<_>>().leak()
}

/// The trace's steps, `scale` times over. Each round types its text in front of the last one's.
pub fn steps_of(trace: &Value, scale: usize) -> Vec<Step<'static>> {
    let mut steps = vec![];
    for _ in 0..scale {
        let (first, mut edits) = (steps.len(), edits_of(trace));
        steps.extend(items(&trace["txns"]).map(|transaction| Step {
            edits: edits.split_off(..items(&transaction["patches"]).count()).unwrap(),
            agent: number(&transaction["agent"]),
            parents: items(&transaction["parents"]).map(|parent| first + number(parent)).collect(),
        }));
        steps[first].parents.extend(first.checked_sub(1));
    }
    steps
}

/// For each step, the others' steps that its agent must merge first, oldest first.
fn merges_before(steps: &[Step], agents: usize) -> Vec<Vec<usize>> {
    let mut has_step = vec![vec![false; steps.len()]; agents];
    let missing_before = |(index, step): (usize, &Step)| {
        let has = &mut has_step[step.agent];
        has[index] = true;
        let (mut wanted, mut missing) = (step.parents.clone(), vec![]);
        while let Some(earlier) = wanted.pop() {
            if !std::mem::replace(&mut has[earlier], true) {
                missing.push(earlier);
                wanted.extend(&steps[earlier].parents);
            }
        }
        missing.sort();
        missing
    };
    steps.iter().enumerate().map(missing_before).collect()
}

fn type_alone<R: Replica>(steps: &[Step], shape: Shape, expected: &str) -> Vec<Bytes> {
    let memory = Memory::from_now();
    let mut document = R::new(shape);
    report_time("write_seconds", || steps.iter().for_each(|step| document.change(step.edits)));
    report_result(&mut document, shape, expected, &memory);
    let mut sender = R::new(shape);
    steps.iter().take(SAMPLED_STEPS).map(|step| sender.change_and_encode(step.edits)).collect()
}

fn type_together<R: Replica>(steps: &[Step], agents: usize, shape: Shape, expected: &str) -> Vec<Bytes> {
    let merges = merges_before(steps, agents);
    let mut replicas: Vec<R> = (0..agents).map(|_| R::new(shape)).collect();
    let mut sent: Vec<Bytes> = vec![];
    report_time("write_seconds", || {
        for (step, missing) in steps.iter().zip(&merges) {
            if !missing.is_empty() {
                replicas[step.agent].merge(&missing.iter().map(|&earlier| sent[earlier].clone()).collect::<Vec<_>>());
            }
            sent.push(replicas[step.agent].change_and_encode(step.edits));
        }
    });

    let memory = Memory::from_now();
    let mut reader = R::new(shape);
    report_time("merge_seconds", || {
        reader.merge(&sent);
        assert!(reader.probe(""), "the text arrived");
    });
    report_result(&mut reader, shape, expected, &memory);
    sent
}

fn report_result<R: Replica>(document: &mut R, shape: Shape, expected: &str, memory: &Memory) {
    report("memory_bytes", memory.held());
    assert!(save_and_load(document, shape, "", memory).content() == expected, "the text is the recorded one");
    let (saved, length) = (document.save(), expected.chars().count());
    let loaded = report_time("load_and_edit_seconds", || {
        let mut loaded = R::load(shape, &saved);
        loaded.change(&[Edit::Splice { at: length / 2, deleted: 0, text: "x" }]);
        loaded
    });
    assert!(loaded.content().as_str().unwrap().chars().count() == length + 1, "the loaded replica took the keystroke");
    report_shallow_size(document);
}

pub fn run<R: Replica>(scale: usize, name: &str) {
    let trace = read(name);
    let steps = steps_of(&trace, scale);
    let expected = trace["endContent"].as_str().unwrap().repeat(scale);
    let mut edits = steps.iter().flat_map(|step| step.edits);
    let shape = Shape::Text { ascii: edits.all(|edit| matches!(edit, Edit::Splice { text, .. } if text.is_ascii())) };
    let sent = match steps.iter().map(|step| step.agent + 1).max().unwrap() {
        1 => type_alone::<R>(&steps, shape, &expected),
        agents => type_together::<R>(&steps, agents, shape, &expected),
    };

    let is_keystroke =
        |step: &Step| matches!(step.edits[..], [Edit::Splice { deleted, text, .. }] if deleted + text.len() == 1);
    let sizes: Vec<_> =
        steps.iter().zip(sent).filter(|(step, _)| is_keystroke(step)).map(|(_, sent)| sent.len()).collect();
    report("mean_keystroke_bytes", sizes.iter().sum::<usize>() as f64 / sizes.len() as f64);
}
