//! Imports a file of real JSON, as `bench/document/json.cpp` does.

use crate::measure::{report, report_shallow_size, report_time, save_load_and_read, Memory};
use crate::replica::{Nested, Shape};
use serde_json::Value;

pub fn run<R: Nested>() {
    let text = std::fs::read_to_string(std::env::var("AUNAR_BENCH_JSON").expect("AUNAR_BENCH_JSON is set")).unwrap();
    let size = text.len() as f64;

    let memory = Memory::from_now();
    let mut document = R::new(Shape::Map);
    report_time("import_seconds", || document.import(serde_json::from_str(&text).unwrap()));
    report("import_peak_to_file_ratio", (size + memory.peak()) / size);
    report("memory_bytes", memory.held());

    let read = |loaded: &R| loaded.has(&["browsers", "firefox"], "name");
    let loaded = save_load_and_read(&mut document, Shape::Map, read, &memory);
    let all = report_time("read_all_seconds", || loaded.to_json_text());
    assert!(all.parse::<Value>().unwrap() == text.parse::<Value>().unwrap(), "the loaded replica equals the file");
    report_shallow_size(&mut document);
}
