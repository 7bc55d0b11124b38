//! A stop that repeats.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use equipart::partition::Stop;
use equipart::{Error, Search};

use crate::common::generate::planted;
use crate::common::{ones, search_of};

fn is_spent<T>(result: &Result<T, Error>) -> bool {
    matches!(result, Err(Error::Stopped { why: Stop::WorkLimit, .. }))
}

#[test]
fn it_stops_every_operation() {
    let search = Search::new(&ones(6, 6), 6).work_limit(0);
    assert!(is_spent(&search.find()) && is_spent(&search.count()) && is_spent(&search.sampler()));
    assert!(is_spent(&search.for_each(|_| ControlFlow::Continue(()))));
    assert!(is_spent(&search.iter().unwrap().next().unwrap()));
}

#[test]
fn a_listing_stops_at_the_same_result_on_every_run() {
    let search = Search::new(&ones(6, 6), 6).work_limit(3_000_000);
    let visited = || {
        let mut count = 0;
        assert!(is_spent(&search.for_each(|_| {
            count += 1;
            ControlFlow::Continue(())
        })));
        count
    };
    let listed = search.iter().unwrap().map_while(Result::ok).count();
    assert!(listed > 100 && visited() == listed && visited() == listed, "{listed}");
}

#[test]
fn a_higher_limit_gives_the_same_answer_or_a_shorter_border() {
    let search = search_of(&planted(3, 20, 20, 5, 9).0);
    let results: Vec<_> = (10..28).map(|power| search.clone().work_limit(1 << power).find()).collect();
    let stopped = results.iter().take_while(|result| is_spent(result)).count();
    assert!(
        (1..results.len()).contains(&stopped)
            && results[stopped..].iter().all(|result| *result == search.find())
    );

    let border = |power: u32| {
        search
            .clone()
            .compact(true)
            .work_limit(1 << power)
            .find()
            .unwrap()
            .into_partition()
            .unwrap()
            .border_len()
    };
    let borders = [border(11 + stopped as u32), border(26)];
    assert!(borders[0] > borders[1] && border(26) == borders[1], "{borders:?}");
}

#[test]
fn progress_tells_the_work_so_far() {
    let log = Arc::new(Mutex::new(Vec::new()));
    let reports = Arc::clone(&log);
    let search = Search::new(&ones(9, 9), 9).on_progress(move |progress| {
        let mut reports = reports.lock().unwrap();
        reports.push(progress.work());
        if reports.len() < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    assert!(search.count().is_err());
    let log = log.lock().unwrap();
    assert!(log[0] < log[1] && log[1] < log[2], "{log:?}");
}
