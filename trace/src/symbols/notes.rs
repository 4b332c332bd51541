//! What to say of a module whose symbols are missing or in doubt, with the cure.

use super::choice::{Choice, Doubt};
use super::file::{Quality, SymbolFile};
use super::symbol::Symbols;
use crate::platform::Platform;

const LACKS_A_PART: &str = "was built with `-gsplit-dwarf`, and some of its `.dwo` files are missing \
     or from another build, so their lines are unknown; give `--symbols` a folder that has the \
     program with those files or with its `.dwp`";
const LACKS_AN_OBJECT: &str = "has no dSYM, and some of the object files that its debug map names \
     are missing or were rebuilt, so their lines are unknown; give `--symbols` the dSYM of that \
     build, or set Debug Information Format to DWARF with dSYM File in Xcode and record again";

/// Whether the note is on a module that has some of its lines, and could get more.
pub fn is_on_a_missing_part(note: &str) -> bool {
    note.ends_with(LACKS_A_PART) || note.ends_with(LACKS_AN_OBJECT)
}

/// `problem` starts the sentence.
pub fn on_no_file(problem: &str, platform: Platform) -> String {
    let folder = platform.build_folder();
    format!(
        "{problem}, so its lines are unknown; give `--symbols` {folder} of the build that ran, or record again"
    )
}

/// `read` is what `file` gave, which is one of the `choice`.
pub fn on_a_file(
    file: &SymbolFile,
    read: &Symbols,
    choice: &Choice,
    platform: Platform,
) -> Option<String> {
    let path = file.path.display();
    let has_code = choice.files.iter().any(|file| file.about.has_code);
    let may_hide_a_jump = || read.by_instruction.iter().any(|(_, symbol)| symbol.may_hide_a_jump);
    let problem = match (file.about.quality, choice.doubt) {
        (Quality::Compressed, _) => {
            "has compressed debug information, so its lines are unknown; build without `-gz`, or \
             give `--symbols` a copy from `objcopy --decompress-debug-sections`"
        }
        (Quality::NamesOnly | Quality::Stripped, _) => {
            return Some(on_no_lines(file, choice, platform));
        }
        (_, Some(doubt)) => return Some(format!("{path} {}", on_a_doubt(doubt, platform))),
        (Quality::DebugMap, None) if read.lacks_a_part => LACKS_AN_OBJECT,
        (Quality::LineTable, None) if read.lacks_a_part => LACKS_A_PART,
        (_, None) if !has_code && may_hide_a_jump() => {
            "is of an optimized build, whose tail calls show only in the program itself; give \
             `--symbols` that program too"
        }
        (_, None) => return None,
    };
    Some(format!("{path} {problem}"))
}

fn on_no_lines(file: &SymbolFile, choice: &Choice, platform: Platform) -> String {
    let path = file.path.display();
    let has_its_pdb = choice.files.iter().any(|file| file.is_pdb);
    match (&choice.refusal, file.about.link.as_ref().filter(|_| !has_its_pdb)) {
        (Some(refusal), Some(_)) => on_no_file(refusal, platform),
        (None, Some(link)) => on_no_file(
            &format!("{path} has its symbols in {}, which is not here", link.path),
            platform,
        ),
        (refusal, None) => {
            let refusal = refusal.as_ref().map(|it| format!(" and {it}")).unwrap_or_default();
            let build =
                if platform == Platform::Other { "with `-g`" } else { platform.with_lines() };
            format!(
                "{path} has no debug information{refusal}, so its lines are unknown; build {build}, \
                 or give `--symbols` {}",
                platform.build_folder()
            )
        }
    }
}

fn on_a_doubt(doubt: Doubt, platform: Platform) -> String {
    let doubt = match doubt {
        Doubt::NewerThanTheTrace => {
            "is newer than the trace and has no build id, so its lines are wrong if it was rebuilt"
        }
        Doubt::Unchecked => {
            "cannot be checked against the trace, which has no build id for it, so its lines are \
             wrong if it is of another build"
        }
    };
    match platform {
        Platform::Windows => format!(
            "{doubt}; record with the present recorder, and link with /DEBUG or MinGW's `-Wl,--build-id`"
        ),
        Platform::Apple => format!("{doubt}; link without `-no_uuid`"),
        Platform::Android | Platform::Other => format!("{doubt}; link with `-Wl,--build-id`"),
    }
}
