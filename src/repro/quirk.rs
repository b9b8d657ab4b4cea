//! The program that shows a quirk.

use super::{Detail, Reproducer, Source};
use crate::base::error::{Error, Result};
use crate::case::{self, Test};
use crate::quirks::{Affected, Effect, Quirk};
use include_dir::{Dir, include_dir};

/// For each quirk, a file of its name with its shortest case.
pub(super) static SHORTEST: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/reproducers");

/// `tests` may have its shortest case, and must otherwise have its witness if it is a site's own.
pub fn of_entry(quirk: &Quirk, place: &Affected, tests: &[Test]) -> Result<Reproducer> {
    source_of(quirk, place, tests)?.write()
}

/// Its shortest case, bare; or else its whole witness.
pub fn source_of(quirk: &Quirk, place: &Affected, tests: &[Test]) -> Result<Source> {
    let (title, ranks) = (
        format!("{}: {}", *quirk.id, quirk.summary),
        quirk.ranks(place),
    );
    let abi = crate::vendor::abi_variants().any(|name| place.when.needs_variant(name));
    if let Some(test) = shortest(quirk, ranks, tests)? {
        return Ok(Source {
            test,
            title,
            ranks,
            detail: Detail::Bare,
            may_hang: quirk.effect.contains(&Effect::Hang),
            abi,
        });
    }
    let name = quirk.reproducer(place).ok_or_else(|| {
        Error::new(format!("quirk `{}` has no program", *quirk.id))
            .note("it names no test that shows it")
            .help("give it a `witness`")
    })?;
    let test = tests.iter().find(|test| test.name == name).ok_or_else(|| {
        Error::new(format!("there is no test `{name}`")).help("name its file with --cases")
    })?;
    Ok(Source {
        title,
        abi,
        ..Source::whole(test, ranks)
    })
}

/// The case that has the quirk's name: the user's, or a built-in one.
fn shortest(quirk: &Quirk, ranks: usize, tests: &[Test]) -> Result<Option<Test>> {
    if let Some(own) = tests.iter().find(|test| test.name == *quirk.id) {
        return Ok(Some(own.clone()));
    }
    let name = format!("{}.yaml", *quirk.id);
    let Some(text) = SHORTEST
        .get_file(&name)
        .and_then(|file| file.contents_utf8())
    else {
        return Ok(None);
    };
    let test = case::parse(&format!("reproducers/{name}"), text)?.remove(0);
    // A site's table may use the id for something else.
    let is_about_it = quirk.touches(&test.name, &test.facts_at(ranks)?);
    Ok(is_about_it.then_some(test))
}
