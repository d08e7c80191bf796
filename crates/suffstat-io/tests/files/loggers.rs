//! Tables in the layouts of instruments and programs. All are simulated.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use suffstat_io::{DecimalMark, Dialect, SampleOptions, SignalStream};

use crate::{
    scratch::saved,
    tables::{in_dialect, read, read_with},
};

const STEPS: [usize; 8] = [0, 1, 3, 4, 5, 6, 8, 9];

/// `heading`, then `row` for each step: `{i}` counts from 1, `{t}` is the step, `{v}` its value.
fn table(heading: &str, row: &str) -> String {
    let line = |(i, t): (usize, &usize)| {
        let row = row.replace("{i}", &(i + 1).to_string()).replace("{t}", &t.to_string());
        row.replace("{v}", &format!("{}.5", t * 7 % 5)) + "\n"
    };
    heading.to_owned() + &STEPS.iter().enumerate().map(line).collect::<String>()
}

/// Each heading and row, with the name of its channel and the length of a step.
fn layouts() -> Vec<(&'static str, &'static str, &'static str, f64)> {
    let toa5 = "\"TOA5\",\"Site\",\"CR1000\",\"1234\",\"Std.32\",\"CPU:a.CR1\",\"77\",\"Hourly\"\n\
        \"TIMESTAMP\",\"RECORD\",\"AirT\"\n\"TS\",\"RN\",\"Deg C\"\n\"\",\"\",\"Avg\"\n";
    let hobo = "\"Plot Title: pond\"\n\"#\",\"Date Time, GMT-07:00\",\"Temp, °C\",\"Stopped\"\n";
    let labview = "LabVIEW Measurement\t\nDate\t2024/03/10\n***End_of_Header***\t\n\t\n\
        Channels\t1\t\nDelta_X\t1\t\n***End_of_Header***\t\t\nX_Value\tVoltage\tComment\n";
    let octave = "# Created by Octave\n# name: m\n# type: matrix\n# rows: 8\n# columns: 2\n";
    vec![
        (toa5, "\"2024-03-10 0{t}:00:00\",{i},{v}", "AirT", 3600.0),
        (hobo, "{i},03/10/24 0{t}:00:00 AM,{v},", "Temp, °C", 3600.0),
        (labview, "{t}.0\t{v}", "Voltage", 1.0),
        ("X,CH1,Start,Increment,\nSequence,Volt,-6e-3,5e-1\n", "{t},{v},", "CH1", 0.5),
        ("x-axis,1\nsecond,Volt\n", "+{t}.0E+00,{v}", "1", 1.0),
        ("Model,MSO54\nRecord Length,8\n\nLabel,\nTIME,CH1\n", "{t},{v}", "CH1", 1.0),
        ("time,sea_temp\nUTC,degree_C\n", "2024-03-10T09:0{t}:00Z,{v}", "sea_temp", 60.0),
        ("time,flow\nlocal,cusecs\n", "{t},{v}", "flow", 1.0),
        ("Tank 4,\nt,flow\n", "{t},{v}", "flow", 1.0),
        ("time (s)  flow (l/s)\n", "{t}  {v}", "flow (l/s)", 1.0),
        ("\"time\" \"flow\"\n", "\"{i}\" {t} {v}", "flow", 1.0),
        ("\"\",\"time\",\"flow\"\n", "\"{i}\",{t},{v}", "flow", 1.0),
        ("\"time\",\"flow\"\n", "\"14{t}\",{t},{v}", "flow", 1.0),
        ("date,flow\n", "14{i},2024-03-1{t},{v}", "flow", 1.0),
        ("Date;Time;flow\n", "20/03/2024;1{t}.00.00;{v}", "flow", 3600.0),
        ("#YY MM DD hh .0200\n", "2024 03 10 0{t} {v}", ".0200", 3600.0),
        (",0\n", "2024-03-1{t},{v}", "0", 1.0),
        (octave, " {t} {v}", "1", 1.0),
        ("time;flow\n", "2024-03-10 09:0{t}:00,123;{v}", "flow", 60.0),
        ("Date,Time,flow\n", "2024-03-1{t},09:00:00,{v}", "flow", 86400.0),
        ("date,time,flow\n", "20240310,0{t}00,{v}", "flow", 3600.0),
        ("date,time,flow\n", "2024-03-10,{t}00,{v}", "flow", 3600.0),
        ("time,flow\n", "120{t}59,{v}", "flow", 60.0),
        ("Date Time flow\n", "03/20/2024 0{t}:00 PM {v}", "flow", 3600.0),
        ("#YY MM DD hh WSPD\n#yr mo dy hr m/s\n", "2024 03 10 0{t} {v}", "WSPD", 3600.0),
        ("Vertical Units,CH1:V\nSource,CH1\nSecond,Volt\n", "{t},{v}", "Volt", 1.0),
        ("Zeit;Kanal\nms;V\n", "{t};{v}", "Kanal", 1.0),
        ("0,1\n", "{t}.0,{v}", "1", 1.0),
        ("date,hour,flow\n", "2024-03-10,{t},{v}", "flow", 3600.0),
        ("year,month,day,flow\n", "2024,3,1{t},{v}", "flow", 1.0),
        ("Date,flow\n", "\"Mar 1{t}, 2024\",{v}", "flow", 1.0),
    ]
}

#[test]
fn each_layout_gives_the_same_signal() {
    for (heading, row, name, step) in layouts() {
        let text = table(heading, row);
        let signal = read_with(&text, SampleOptions::default()).expect(&text);
        assert_eq!(signal.channel_names(), [name], "{text}");
        assert_eq!(signal.values(), STEPS.map(|t| (t * 7 % 5) as f64 + 0.5), "{text}");
        assert_eq!(signal.time().expect(&text).offsets(), STEPS.map(|t| t as f64 * step), "{text}");
    }
}

#[test]
fn settings_beside_the_data_are_passed_over() {
    let signal = read("Record Length,4,,-1,5,\nSource,CH1,,0,7,\n,,,1,6,\n,,,3,8,\n");
    assert_eq!(signal.values(), [5.0, 7.0, 6.0, 8.0]);
    assert_eq!(signal.time().unwrap().offsets(), [0.0, 1.0, 2.0, 4.0]);
}

#[test]
fn rows_may_be_shorter_than_the_header_or_have_no_time() {
    let events = read("n,t,y,event\n1,0,5,on\n2,1,7\n3,3,6\n4,4,8\n");
    assert_eq!(events.values(), [5.0, 7.0, 6.0, 8.0]);
    let untimed = read(table("Version\t2\nRate\t1\n\nX_Value\tVoltage\tComment\n", "\t{v}"));
    assert_eq!((untimed.sample_count(), &*untimed.channel_names()[0]), (8, "Voltage"));
}

#[test]
fn doubts_are_noted() {
    for (content, samples, words) in [
        ("0\n100.0\n100.25\n", 2, "pandas"),
        ("0\n0.1\n0.2\n0.3\n", 4, "read as data"),
        ("time,y\nlocal,cusecs\n0,1\n1,3\n", 2, "line 2 was passed over"),
        ("when,y\n2024-W01,1\n2024-W02,3\n", 2, "may hold times"),
        ("start,end,y\n2024-01-01,2024-01-02,1\n2024-01-03,2024-01-05,3\n", 2, "\"end\""),
        ("date,y\n24-03-10,1\n24-03-11,3\n", 2, "year, month, day"),
    ] {
        let signal = read(content);
        assert_eq!(signal.sample_count(), samples, "{content}");
        assert!(
            signal.notes().iter().any(|note| note.to_string().contains(words)),
            "{content}: {:?}",
            signal.notes()
        );
    }
}

#[test]
fn gzip_is_read_unless_it_is_cut() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(b"y\n1\n2\n").unwrap();
    let bytes = gzip.finish().unwrap();
    assert_eq!(read(&bytes).values(), [1.0, 2.0]);
    let error = read_with(&bytes[..bytes.len() - 3], SampleOptions::default()).unwrap_err();
    assert!(error.to_string().contains("gzip"), "{error}");
}

#[test]
fn a_start_and_an_increment_give_the_times() {
    for (heading, row) in [
        ("X,CH1,Start,Increment,\nSequence,Volt,-3.0e-03,2.0e-04,\n", "{t},{v},"),
        ("t0,-0.003\ndelta t,0.0002\nCH1\n", "{v}"),
    ] {
        let text = table(heading, row);
        let signal = read(&text);
        let times: Vec<f64> =
            signal.time().expect(&text).texts().map(|own| own.parse().unwrap()).collect();
        assert_eq!((times[0], times[1], signal.sample_count()), (-0.003, -0.0028, 8), "{text}");
    }
}

#[test]
fn footers_percent_signs_and_spaces_between_thousands() {
    let dialect = Dialect { missing: Some("MM".into()), ..Default::default() };
    for text in [
        "time,v\n0,1200\n1,45.5\n2,7\n\nv: volts at the terminal\nExported by the logger\n",
        "time,v\n0,1200\n1,45.5\n2,7\nTotal,1252.5\nMean,417.5\n",
        "time,v\n0,1200%\n1,45.5 %\n2,7%\n",
        "time;v\n0;1 200\n1;45,5\n2;7\n",
        "time;v\n0;1\u{a0}200,0\n1;45,5\n2;7\n",
        "time\tv\n0\t1\u{202f}200\n1\t45.5\n2\t7\n",
        "YY MM DD v\n2024 03 01 1200\n2024 03 02 45.5\n2024 03 03 7\n",
    ] {
        let signal = read_with(text, in_dialect(dialect.clone())).expect(text);
        assert_eq!(signal.values(), [1200.0, 45.5, 7.0], "{text}");
        assert_eq!(signal.time().expect(text).offsets(), [0.0, 1.0, 2.0], "{text}");
    }
}

#[test]
fn the_hour_that_comes_twice_keeps_its_order() {
    let clocks = ["01:30", "02:00", "02:30", "02:00", "02:30", "03:00"];
    let row = |(value, clock)| format!("2024-10-27 {clock},{value}\n");
    let signal =
        read("time,v\n".to_owned() + &clocks.iter().enumerate().map(row).collect::<String>());
    assert_eq!(signal.values(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    assert!(
        signal.time().unwrap().offsets().iter().eq(&signal
            .values()
            .iter()
            .map(|step| 1800.0 * step)
            .collect::<Vec<_>>())
    );
}

#[test]
fn an_ambiguous_table_names_the_setting_that_settles_it() {
    let given = Dialect::default;
    for (bytes, setting, dialect, step) in [
        (
            &b"time;v\n0;18.700\n1;18.701\n"[..],
            "`decimal`",
            Dialect { decimal: Some(DecimalMark::Point), ..given() },
            1.0,
        ),
        (
            b"time,v\n01/02/24,18.7\n01/03/24,18.701\n",
            "`time_format`",
            Dialect { time_format: Some("%d/%m/%y".into()), ..given() },
            29.0,
        ),
        (
            b"time,v,site\n0,18.7,H\xf6he\n1,18.701,Tal\n",
            "`encoding`",
            Dialect { encoding: Some("windows-1252".into()), ..given() },
            1.0,
        ),
    ] {
        let message = read_with(bytes, SampleOptions::default()).unwrap_err().to_string();
        assert!(message.contains(setting), "{message}");
        let signal = read_with(bytes, in_dialect(dialect)).unwrap();
        assert_eq!(signal.values(), [18.7, 18.701]);
        assert_eq!(signal.time().unwrap().offsets(), [0.0, step]);
    }
}

#[test]
fn a_stream_reads_each_layout_as_a_file_does() {
    for (heading, row, ..) in layouts() {
        let text = table(heading, row);
        let (file, whole) = (saved("csv", &text), read(&text));
        let mut stream = SignalStream::open(file.path(), &SampleOptions::default()).unwrap();
        let signal = stream.next(&|| false).expect(&text).unwrap();
        assert_eq!(
            (signal.channel_names(), signal.values()),
            (whole.channel_names(), whole.values())
        );
        assert!(signal.time().unwrap().texts().eq(whole.time().unwrap().texts()), "{text}");
        assert!(stream.next(&|| false).unwrap().is_none());
    }
}
