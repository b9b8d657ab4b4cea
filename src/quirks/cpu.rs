//! Who made this machine's processors. Some MPIs choose their code by that alone.

use std::sync::LazyLock;

static MAKER: LazyLock<Option<String>> = LazyLock::new(|| {
    std::fs::read_to_string("/proc/cpuinfo")
        .ok()
        .or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok())
        .and_then(|description| maker_in(&description))
});

/// `intel` or `amd`, if it is one of them and the system says so.
pub fn cpu_maker() -> Option<String> {
    MAKER.clone()
}

fn maker_in(description: &str) -> Option<String> {
    [("GenuineIntel", "intel"), ("AuthenticAMD", "amd")]
        .into_iter()
        .find(|(id, _)| description.contains(id))
        .map(|(_, name)| name.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_maker_is_read_from_linux_and_windows() {
        for (description, maker) in [
            ("processor\t: 0\nvendor_id\t: GenuineIntel\n", Some("intel")),
            ("AMD64 Family 25 Model 17, AuthenticAMD", Some("amd")),
            ("processor\t: 0\nCPU implementer\t: 0x41\n", None),
        ] {
            assert_eq!(maker_in(description).as_deref(), maker);
        }
    }
}
