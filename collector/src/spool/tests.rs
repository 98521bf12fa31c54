use std::collections::VecDeque;
use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;
use tempfile::TempDir;

use super::*;

const ROOMY: u64 = 1 << 30;

fn open(dir: &TempDir, max_bytes: u64) -> (Spool, Reader) {
    // The last writer thread lets go of the lock a moment after its spool is dropped.
    loop {
        match Spool::open(dir.path(), max_bytes) {
            Err(OpenError::Locked) => std::thread::yield_now(),
            opened => return opened.unwrap(),
        }
    }
}

/// A spool whose records hold 50 items each, and its one segment.
async fn written(records: &[&str], sealed: bool) -> (TempDir, PathBuf) {
    let dir = TempDir::new().unwrap();
    let (spool, _) = open(&dir, ROOMY);
    for record in records {
        spool.append(record.as_bytes().to_vec(), 50).await.unwrap();
    }
    if sealed {
        spool.seal().await;
    }
    let segment = spool.shared.segments()[0].path(dir.path());
    (dir, segment)
}

fn texts(batch: &Batch) -> Vec<String> {
    batch.records().map(|record| String::from_utf8(record.to_vec()).unwrap()).collect()
}

#[tokio::test]
async fn a_torn_last_record_is_dropped_and_earlier_ones_survive() {
    for cut in 1..frame::HEADER as u64 + 5 {
        let (dir, segment) = written(&["one", "two", "three"], false).await;
        let file = File::options().write(true).open(segment).unwrap();
        file.set_len(file.metadata().unwrap().len() - cut).unwrap();
        let batch = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
        assert_eq!((texts(&batch), batch.lost), (vec!["one".into(), "two".into()], 0));
    }
}

#[tokio::test]
async fn damage_to_any_byte_of_a_record_sets_aside_that_record_alone() {
    let frame = frame::HEADER + 3;
    for at in frame..2 * frame {
        let (dir, segment) = written(&["one", "two", "six"], false).await;
        let mut bytes = fs::read(&segment).unwrap();
        bytes[at] ^= 0x40;
        fs::write(segment, &bytes).unwrap();
        let batch = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
        assert_eq!((texts(&batch), batch.lost), (vec!["one".into(), "six".into()], 50));
        let aside = fs::read_dir(dir.path().join("set-aside")).unwrap().next().unwrap().unwrap();
        assert_eq!(fs::read(aside.path()).unwrap(), bytes[frame..2 * frame]);
    }
}

#[tokio::test]
async fn a_sealed_segment_that_is_cut_anywhere_counts_every_item_that_went() {
    let frame = frame::HEADER as u64 + 3;
    for length in 0..3 * frame {
        let (dir, segment) = written(&["one", "two", "six"], true).await;
        File::options().write(true).open(segment).unwrap().set_len(length).unwrap();
        let mut reader = open(&dir, ROOMY).1;
        let batch = reader.next_batch().unwrap().unwrap();
        assert_eq!((texts(&batch).len() as u64, batch.lost), (length / frame, 150 - length / frame * 50));
        assert_eq!(reader.set_aside.files().unwrap().len(), usize::from(!length.is_multiple_of(frame)));
        reader.commit(&batch).unwrap();
        assert!(reader.next_batch().unwrap().is_none());
    }
}

#[tokio::test]
async fn damage_to_the_last_record_is_never_taken_for_a_torn_write() {
    let frame = frame::HEADER + 3;
    for (at, sealed) in (frame..2 * frame).flat_map(|at| [(at, true), (at, false)]) {
        let (dir, segment) = written(&["one", "two"], sealed).await;
        let mut bytes = fs::read(&segment).unwrap();
        bytes[at] ^= 0x40;
        fs::write(segment, &bytes).unwrap();
        let batch = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
        let is_counted = sealed || at >= frame + frame::HEADER;
        assert_eq!((texts(&batch), batch.lost), (vec!["one".into()], if is_counted { 50 } else { 1 }), "{at}");
    }
}

#[tokio::test]
async fn twelve_records_overwritten_count_as_all_their_items() {
    let (dir, segment) = written(&["one"; 14], false).await;
    let (mut bytes, frame) = (fs::read(&segment).unwrap(), frame::HEADER + 3);
    bytes[frame..13 * frame].fill(0xee);
    fs::write(segment, &bytes).unwrap();
    assert_eq!(open(&dir, ROOMY).1.next_batch().unwrap().unwrap().lost, 600);
}

#[tokio::test]
async fn every_file_is_the_owners_alone_also_those_that_were_there() {
    let (dir, segment) = written(&["one"], false).await;
    fs::set_permissions(segment, fs::Permissions::from_mode(0o644)).unwrap();
    let (spool, mut reader) = open(&dir, ROOMY);
    spool.append(b"two".to_vec(), 1).await.unwrap();
    let batch = reader.next_batch().unwrap().unwrap();
    reader.commit(&batch).unwrap();
    reader.set_aside.keep("x.rows", b"x").unwrap();
    let entries = fs::read_dir(dir.path()).unwrap().map(|entry| entry.unwrap().path());
    for path in entries.chain(reader.set_aside.files().unwrap()) {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn the_set_aside_folder_stops_growing_at_its_cap() {
    let dir = TempDir::new().unwrap();
    let set_aside = SetAside::of(dir.path(), 1000);
    (0..20).for_each(|index| set_aside.keep(&format!("{index}.rows"), &[1; 100]).unwrap());
    assert_eq!(set_aside.files().unwrap().len(), 10);
}

#[tokio::test]
async fn a_pinned_batch_comes_back_the_same_though_more_was_appended() {
    let dir = TempDir::new().unwrap();
    let (spool, mut reader) = open(&dir, ROOMY);
    spool.append(b"one".to_vec(), 1).await.unwrap();
    let first = reader.next_batch().unwrap().unwrap();
    reader.pin(&first, json!([7])).unwrap();
    spool.append(b"two".to_vec(), 1).await.unwrap();
    drop((spool, reader));

    let again = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
    assert_eq!((texts(&again), again.name, again.note), (texts(&first), first.name, Some(json!([7]))));
}

#[tokio::test]
async fn a_full_spool_refuses_until_it_is_drained() {
    let dir = TempDir::new().unwrap();
    let (spool, mut reader) = open(&dir, 1000);
    let mut kept = 0;
    while spool.append(vec![1; 68], 1).await.is_ok() {
        kept += 1;
    }
    assert_eq!((kept, spool.backlog_bytes(), spool.is_full()), (10, 1000, true));
    while let Some(batch) = reader.next_batch().unwrap() {
        reader.commit(&batch).unwrap();
    }
    assert_eq!((spool.append(vec![1; 68], 1).await, spool.backlog_bytes()), (Ok(()), 100));
}

#[test]
fn a_spool_in_use_or_of_a_newer_format_is_not_opened() {
    let dir = TempDir::new().unwrap();
    let _held = open(&dir, ROOMY);
    assert!(matches!(Spool::open(dir.path(), ROOMY), Err(OpenError::Locked)));

    let newer = TempDir::new().unwrap();
    fs::write(newer.path().join("0000000000000000-00000000000000aa.v3"), "").unwrap();
    assert!(matches!(Spool::open(newer.path(), ROOMY), Err(OpenError::NewerFormat(_))));
}

#[tokio::test]
async fn under_random_operations_it_gives_what_a_plain_queue_would() {
    let (mut random, dir) = (fastrand::Rng::with_seed(7), TempDir::new().unwrap());
    let mut model = VecDeque::new();
    let (mut spool, mut reader) = open(&dir, 4000);
    for step in 0..400 {
        match random.u8(..10) {
            0 => {
                drop((spool, reader));
                (spool, reader) = open(&dir, 4000);
            }
            1..4 => match reader.next_batch().unwrap() {
                None => assert!(model.is_empty()),
                Some(batch) => {
                    let records = texts(&batch);
                    assert!(records.iter().eq(model.iter().take(records.len())));
                    reader.pin(&batch, json!([])).unwrap();
                    if random.bool() {
                        reader.commit(&batch).unwrap();
                        model.drain(..records.len());
                    }
                }
            },
            _ => {
                let record = format!("{step}{}", "x".repeat(random.usize(..300)));
                if spool.append(record.clone().into_bytes(), 1).await.is_ok() {
                    model.push_back(record);
                }
            }
        }
        assert_eq!(
            spool.backlog_bytes(),
            model.iter().map(|record| (frame::HEADER + record.len()) as u64).sum::<u64>()
        );
    }
}
