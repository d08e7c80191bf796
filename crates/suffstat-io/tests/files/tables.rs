//! Tables as people save them.

use suffstat_io::{
    Cause, Cells, Dialect, Error, RepeatedTimes, SampleFile, SampleOptions, Signal, Table,
    read_samples,
};

use crate::scratch::saved;

pub(crate) fn read_with(
    content: impl AsRef<[u8]>,
    options: SampleOptions,
) -> Result<Signal, Error> {
    match read_samples(saved("csv", content), &options)? {
        SampleFile::Signal(signal) => Ok(signal),
        SampleFile::Image(_) => panic!("a table is a signal"),
    }
}

pub(crate) fn read(content: impl AsRef<[u8]>) -> Signal {
    read_with(content, SampleOptions::default()).unwrap()
}

pub(crate) fn in_dialect(dialect: Dialect) -> SampleOptions {
    SampleOptions { dialect, ..Default::default() }
}

fn shown(values: &[f64]) -> String {
    format!("{values:?}")
}

#[test]
fn every_form_gives_the_clean_result() {
    let clean = "time,level\n0,1.5\n1,-2.25\n3,1000\n";
    let utf16 = format!("\u{feff}{}", clean.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms = [
        clean,
        "time;level\n0;1,5\n1;-2,25\n3;1.000\n",
        "0;1,5\n1;-2,25\n3;1000",
        "  time   level\n  0   1.5\n  1 \t-2.25 \n  3  1e3\n",
        "\u{feff}TIME,LEVEL\r\n0,1.5\r\n\r\n1,-2.25\r\n3,\"1,000\"\r\n,\r\n",
        "time,level\r0,1.5\r1,-2.25\r3,1000\r",
        "Tank 4, morning run\nrate,100\n\ntime,level\n[s],[m]\n0,1.5\n# pause\n1,-2.25\n3,1000\n",
        "# logger 2\n# time, level\n0, 1.5\n1, -2.25\n3, 1000\n",
        "# time level\n0 1.5\n1 -2.25\n3 1000\n",
        "note,Time (s),level\n\"a, b\",0,1.5\n,1,-2.25\n\"c\nd\",3,1000\n",
        ",time,level\n0,0,1.5\n1,1,-2.25\n2,3,1000\n",
        "time,level\n0,1.5,\n1,-2.25,\n3,1000,\n",
        "time,level\ns,m\n0,1.5\n1,-2.25\n3,1000\n",
        "time\tlevel\tsite\n0\t1.5\tbay 4\n1\t-2.25\tbay 5\n3\t1000\tbay 6\n",
        "time,level\n3,1000\n1,-2.25\n0,1.5\n",
    ];
    for form in forms.map(Vec::from).into_iter().chain([utf16]) {
        let context = String::from_utf8_lossy(&form).into_owned();
        let signal = read_with(form, SampleOptions::default()).expect(&context);
        assert_eq!(signal.values(), [1.5, -2.25, 1000.0], "{context}");
        assert_eq!(signal.time().expect(&context).offsets(), [0.0, 1.0, 3.0], "{context}");
    }
}

#[test]
fn one_column() {
    assert_eq!(read("flow rate\n1,5\n2,25\n").values(), [1.5, 2.25]);
    assert_eq!(read("7\n").values(), [7.0]);
    assert_eq!(read("y\n\n1\n\n2\n\n3\n\n4\n\n").values(), [1.0, 2.0, 3.0, 4.0]);
    let gap = read("y\n1\n\n3\n4\n\n\n");
    assert_eq!((shown(gap.values()).as_str(), gap.notes().len()), ("[1.0, NaN, 3.0, 4.0]", 1));
}

#[test]
fn missing_values_keep_their_places() {
    let options = in_dialect(Dialect { missing: Some(65535.0.into()), ..Default::default() });
    let signal = read_with("t,y\n0,\n1,NA\n2,5\n3,null\n4,65535\n5,NaN\n", options).unwrap();
    assert_eq!(shown(signal.values()), "[NaN, NaN, 5.0, NaN, NaN, NaN]");
    assert_eq!(shown(read("NA\n#N/A\n2\n\"\"\n").values()), "[NaN, NaN, 2.0, NaN]");
    assert_eq!(read(format!("y\n{}1\n", "NA\n".repeat(2000))).sample_count(), 2001);
}

#[test]
fn times_keep_their_steps() {
    for (first, second, step) in [
        ("1700000000000000001", "1700000000000000004", 3.0),
        ("1700000000000.001", "1.700000000000002e12", 0.001),
        ("20240228", "20240301", 2.0),
        ("20240228.0", "20240301.0", 2.0),
        ("2023-02-28", "2023-03-01", 1.0),
        ("2024-02", "2024-03", 29.0),
        ("01.02.2024", "01.03.2024", 29.0),
        ("1/2/2024 11:00 AM", "1/13/2024 1:00 PM", 957600.0),
        ("2024-03-31T01:30:00+01:00", "2024-03-31T03:30:00+02:00", 3600.0),
        ("2024-02-29 12:00:00", "2024-02-29 12:00:00.000000001", 1e-9),
        ("202402282330", "202403010000", 88200.0),
        ("2024022823", "2024022901", 7200.0),
        ("20240228235959", "20240229000001", 2.0),
        ("20240228T235959Z", "20240229T000001Z", 2.0),
        ("1709164799", "1709164801", 2.0),
        ("202312", "202401", 31.0),
        ("20240228235959900", "20240229000000150", 0.25),
        ("2024-02-28T23", "2024-02-29T0130", 9000.0),
        ("2024-02-28_23-59-59", "2024-02-29_00-00-01", 2.0),
        ("28/Feb/2024:23:59:59 +0000", "29FEB2024:00:00:01 Z", 2.0),
        ("2024-02-29T01:00+01:00[Europe/Paris]", "2024-02-29T01:00Z", 3600.0),
        ("2023Q4", "2024Q1", 92.0),
        ("28-Feb-2024", "1 March 2024", 2.0),
        ("28-FEB-24", "01-MAR-24", 2.0),
        ("Feb 2024", "Mar 2024", 29.0),
        ("12/31/68", "01/01/69", 1.0),
        ("31.12.99", "01.01.00", 1.0),
        ("Wed Feb 28 23:00:00 UTC 2024", "Thu Feb 29 00:00:00 UTC 2024", 3600.0),
        ("2024-03-31 01:30 CET", "2024-03-31 03:30 CEST", 3600.0),
        ("2024-11-03 01:30 EDT", "2024-11-03 01:30 EST", 3600.0),
        ("23:30:00", "125:00:00", 365400.0),
        ("59:59.5", "60:01.0", 1.5),
        ("0 days 23:00:00", "1 days 01:00:00", 7200.0),
        ("9:59:59.5", "10:00:01", 1.5),
    ] {
        let signal = read(format!("time,y\n{first},1\n{second},2\n"));
        let time = signal.time().unwrap();
        assert_eq!(time.offsets(), [0.0, step], "{first}");
        assert_eq!(time.texts().collect::<Vec<_>>(), [first, second]);
    }
}

#[test]
fn samples_map_to_rows_and_back() {
    let (columns, repeated_times) = (vec!["B".into(), "1".into()], RepeatedTimes::Mean);
    let options = SampleOptions { columns, repeated_times, ..Default::default() };
    let signal = read_with("t,a,b\n9,1,10\n5,2,\n5,4,30\n2,8,40\n", options).unwrap();
    assert_eq!(signal.channel_names(), ["b", "a"]);
    assert_eq!(signal.values(), [40.0, 30.0, 10.0, 8.0, 3.0, 1.0]);
    assert_eq!([0, 1, 2, 3].map(|i| signal.row_of_sample(i)), [Some(3), Some(1), Some(0), None]);
    assert_eq!([0, 1, 2, 3].map(|i| signal.sample_of_row(i)), [2, 1, 1, 0].map(Some));
}

#[test]
fn a_table_knows_its_cells_and_lines() {
    let table =
        Table::read(saved("csv", "Title\r\n\r\nName,X\r\na,1\r\n\r\n\"b,c\",2\r\n")).unwrap();
    assert_eq!((table.column("x").unwrap(), table.numeric_columns()), (1, vec![1]));
    assert_eq!((table.text(1, 0), table.line(1), table.text(0, 2)), (Some("b,c"), Some(6), None));
    assert!(matches!(table.column("z").unwrap_err().cause, Cause::NoSuchColumn { .. }));
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (content, line, words) in [
        ("", None, "no data"),
        ("t,y\n", None, "no data"),
        ("t,y\n0,NA\n", None, "every value is missing"),
        ("y\n1\n2\ninf\n4\n", Some(4), "infinite"),
        ("y\n1\n2\nthree\n4\n", Some(4), "not a number"),
        ("y\n1\n#DIV/0!\n4\n", Some(3), "not a number"),
        ("y\nabout 1.5\n2\n4\n", Some(2), "not a number"),
        ("t;y\n0;1.120\n1;963\n", Some(2), "ambiguous"),
        ("time,y\n27 Brumaire 8,1.5\n28 Brumaire 8,2.5\n", Some(2), "not a valid time"),
        ("t,y\n0,one\n1,2\n2,3\n", Some(2), "not a number"),
        ("t,y\n0,1\n1\n2,3\n", Some(3), "1 field(s) where the table has 2"),
        ("t,y\n0,1,7\n1,2\n2,3\n", Some(2), "3 field(s)"),
        ("t,y,note\n0,1,a\n1,2,\"b\n2,3,c\n", Some(3), "never closed"),
        ("t,y\n0,\"1,234\"\n1,987\n", Some(2), "ambiguous"),
        ("date,y\n01/02/2024,1\n01/03/2024,2\n", Some(2), "ambiguous"),
        ("date,y\n01/02/03,1\n02/02/03,2\n", Some(2), "ambiguous"),
        ("time,y\n2024-03-01 09:00 CET,1\n2024-03-01 10:00 EST,2\n", Some(3), "zone"),
        ("t,y\n0,1,5\n1,2,25\n", Some(2), "3 field(s) where the table has 2"),
        ("# name: a\n 1\n 2\n\n# name: b\n 3\n", Some(5), "second Octave variable"),
        ("date,y\n20230228,1\n20230229,2\n", Some(3), "not a valid time"),
        ("time,y\n0,1\n,2\n2,3\n", Some(3), "is missing"),
        ("time,y\n23:58,1\n23:59,2\n00:00,3\n", Some(4), "midnight"),
        ("t,y\n0,1\n1,2\n1,3\n", Some(4), "`repeated_times` = mean"),
    ] {
        let error = read_with(content, SampleOptions::default()).expect_err(content);
        let message = error.to_string();
        assert!(
            error.line == line && message.contains(words) && message.contains(".csv"),
            "{content}: {message}"
        );
    }
}

#[test]
fn utf16_is_read_in_either_byte_order_and_a_cut_character_is_no_digit() {
    for unit in [u16::to_le_bytes, u16::to_be_bytes] {
        let mut bytes: Vec<_> =
            "\u{feff}t,𝜃\n0,1\n1,2\n2,25".encode_utf16().flat_map(unit).collect();
        let signal = read_with(&bytes, SampleOptions::default()).unwrap();
        assert_eq!(signal.channel_names(), ["𝜃"]);
        assert_eq!(signal.values(), [1.0, 2.0, 25.0]);
        bytes.pop();
        let error = read_with(&bytes, SampleOptions::default()).unwrap_err();
        assert!(matches!(error.cause, Cause::NotANumber { .. }), "{error}");
    }
}

#[test]
fn a_frame_has_times_and_an_array_has_none() {
    let frame = Table::of_columns(
        vec![("date".into(), Cells::numbers(vec![20240229.0]))],
        &Dialect::default(),
    );
    assert!(frame.unwrap().times(0).is_some());
    let array =
        Table::of_array(&[1, 2], vec![20240229.0, 1.0], Some(vec!["date".into(), "v".into()]))
            .unwrap();
    assert!(array.times(0).is_none() && array.required_times(0).is_none());
    assert_eq!(array.numbers(array.column("V").unwrap()).unwrap(), [1.0]);
    assert!(Table::of_array(&[2, 2], vec![0.0; 3], None).is_err());
}
