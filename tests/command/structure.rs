//! What the model's services may call.

/// The core's theorems hold for the services only as long as this does.
#[test]
fn the_services_change_no_count_and_no_row_of_the_ledger() {
    let forbidden = [
        "object_mut",
        ".objects[",
        "ledger.add",
        "ledger.remove",
        "self.take(",
        // These trust their callers to have made the kernel's checks, or book to the program.
        "self.autorelease(",
        "self.destroy(",
        "self.call(",
        "drop_entries(",
    ];
    let files: Vec<_> = std::fs::read_dir("model/src/services").unwrap().collect();
    assert!(files.len() > 5);
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let source = std::fs::read_to_string(&path).unwrap();
        assert_eq!(forbidden.iter().find(|call| source.contains(*call)), None, "{path:?}");
    }
}
