use std::collections::HashMap;

use super::{PLENTY, argument_of, generate, search, verdict};
use crate::partition::bounds;
use crate::partition::result::{Reason, ReasonKind};
use crate::partition::rules::CheckedRules;
use crate::runtime::Meter;

#[test]
fn each_argument_from_pins_and_islands_refutes_only_what_the_oracle_does() {
    let meter = &Meter::default();
    let mut uses = HashMap::new();
    for case in (0..20_000).map(generate::island_case) {
        let rules = CheckedRules::new(&search(&case).question, &Meter::default()).unwrap();
        if let Err(proof) = verdict(bounds::prepare(&rules, PLENTY, meter))
            && Reason::new(&proof, &rules).kind() == ReasonKind::Island
        {
            let count = uses.entry(argument_of(&proof)).or_insert(0);
            *count += 1;
            // The oracle's time goes to the rare arguments.
            assert!(*count > 300 || case.partitions().is_empty(), "{proof:?}: {case:?}");
        }
    }
    assert!(uses.len() >= 12 && uses.values().all(|&count| count >= 5), "{uses:?}");
}
