//! The files in the places that `--symbols` names, at any depth.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use walkdir::WalkDir;

pub struct Folders<'a> {
    /// Folders or files.
    pub places: &'a [PathBuf],
    /// By the name in lower case, since Windows and macOS ignore it. The first question fills it.
    files: OnceCell<BTreeMap<String, Vec<PathBuf>>>,
}

impl<'a> Folders<'a> {
    pub fn new(places: &'a [PathBuf]) -> Self {
        Self { places, files: OnceCell::new() }
    }

    /// In the order of the places, and then of the paths.
    pub fn named(&self, name: &str) -> &[PathBuf] {
        self.files().get(&name.to_lowercase()).map_or(&[], Vec::as_slice)
    }

    pub fn all(&self) -> impl Iterator<Item = &PathBuf> {
        self.files().values().flatten()
    }

    fn files(&self) -> &BTreeMap<String, Vec<PathBuf>> {
        self.files.get_or_init(|| {
            let mut files = BTreeMap::<_, Vec<_>>::new();
            // Links to folders are not followed: one may lead to a whole SDK, or to the root.
            let walk = |place| {
                WalkDir::new(place)
                    .sort_by_file_name()
                    .into_iter()
                    .filter_entry(|it| it.file_name() != ".git")
            };
            for entry in self.places.iter().flat_map(walk).flatten() {
                if !entry.file_type().is_dir() {
                    let name = entry.file_name().to_string_lossy().to_lowercase();
                    files.entry(name).or_default().push(entry.into_path());
                }
            }
            files
        })
    }
}
