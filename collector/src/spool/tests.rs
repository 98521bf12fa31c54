use std::path::PathBuf;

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

async fn written(records: &[&str]) -> (TempDir, PathBuf) {
    let dir = TempDir::new().unwrap();
    let (spool, _) = open(&dir, ROOMY);
    for record in records {
        spool.append(record.as_bytes().to_vec()).await.unwrap();
    }
    let segment = dir.path().join(spool.shared.segments()[0].name());
    (dir, segment)
}

fn texts(batch: &Batch) -> Vec<String> {
    batch.records().map(|record| String::from_utf8(record.to_vec()).unwrap()).collect()
}

#[tokio::test]
async fn a_torn_last_record_is_dropped_and_earlier_ones_survive() {
    for cut in 1..frame::HEADER as u64 + 5 {
        let (dir, segment) = written(&["one", "two", "three"]).await;
        let file = File::options().write(true).open(segment).unwrap();
        file.set_len(file.metadata().unwrap().len() - cut).unwrap();
        let batch = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
        assert_eq!((texts(&batch), batch.corrupt), (vec!["one".into(), "two".into()], 0));
    }
}

#[tokio::test]
async fn damage_to_any_byte_of_a_record_sets_aside_that_record_alone() {
    let frame = frame::HEADER + 3;
    for at in frame..2 * frame {
        let (dir, segment) = written(&["one", "two", "six"]).await;
        let mut bytes = fs::read(&segment).unwrap();
        bytes[at] ^= 0x40;
        fs::write(segment, &bytes).unwrap();
        let batch = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
        assert_eq!((texts(&batch), batch.corrupt), (vec!["one".into(), "six".into()], 1));
        let aside = fs::read_dir(dir.path().join("set-aside")).unwrap().next().unwrap().unwrap();
        assert_eq!(fs::read(aside.path()).unwrap(), bytes[frame..2 * frame]);
    }
}

#[tokio::test]
async fn a_pinned_batch_comes_back_the_same_though_more_was_appended() {
    let dir = TempDir::new().unwrap();
    let (spool, mut reader) = open(&dir, ROOMY);
    spool.append(b"one".to_vec()).await.unwrap();
    let first = reader.next_batch().unwrap().unwrap();
    reader.pin(&first, vec![7]).unwrap();
    spool.append(b"two".to_vec()).await.unwrap();
    drop((spool, reader));

    let again = open(&dir, ROOMY).1.next_batch().unwrap().unwrap();
    assert_eq!((texts(&again), again.token, again.note), (texts(&first), first.token, Some(vec![7])));
}

#[tokio::test]
async fn a_full_spool_refuses_until_it_is_drained() {
    let dir = TempDir::new().unwrap();
    let (spool, mut reader) = open(&dir, 1000);
    let mut kept = 0;
    while spool.append(vec![1; 80]).await.is_ok() {
        kept += 1;
    }
    assert_eq!((kept, spool.backlog_bytes()), (10, 1000));
    while let Some(batch) = reader.next_batch().unwrap() {
        reader.commit(&batch).unwrap();
    }
    assert_eq!((spool.append(vec![1; 80]).await, spool.backlog_bytes()), (Ok(()), 100));
}

#[test]
fn a_spool_in_use_or_of_a_newer_format_is_not_opened() {
    let dir = TempDir::new().unwrap();
    let _held = open(&dir, ROOMY);
    assert!(matches!(Spool::open(dir.path(), ROOMY), Err(OpenError::Locked)));

    let newer = TempDir::new().unwrap();
    fs::write(newer.path().join("0000000000000000-00000000000000aa.v2"), "").unwrap();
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
                    reader.pin(&batch, Vec::new()).unwrap();
                    if random.bool() {
                        reader.commit(&batch).unwrap();
                        model.drain(..records.len());
                    }
                }
            },
            _ => {
                let record = format!("{step}{}", "x".repeat(random.usize(..300)));
                if spool.append(record.clone().into_bytes()).await.is_ok() {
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
