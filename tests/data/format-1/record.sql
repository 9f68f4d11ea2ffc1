BEGIN TRANSACTION;
CREATE TABLE editions (number INTEGER PRIMARY KEY, time TEXT NOT NULL, edition TEXT NOT NULL);
INSERT INTO "editions" VALUES(1,'2027-01-02T09:44:36+00:00','{"assignment":{"title":"Format 1","tasks":[{"id":"own","source":"own.toml","exercise":{"title":"A line","design":"line","n":6,"parts":["xbar","ybar","b","a","sign","why"],"quantity":{"xbar":{"formula":"sum(x_i)/n"},"ybar":{"formula":"sum(y_i)/n"},"b":{"formula":"(sum(x_i*y_i) - n*xbar*ybar) / (sum(x_i^2) - n*xbar^2)","also":["sum((x_i - xbar)*(y_i - ybar)) / sum((x_i - xbar)^2)"],"mistakes":{"uncentred":"sum(x_i*y_i) / sum(x_i^2)"}},"a":{"formula":"ybar - b*xbar"}},"part":{"xbar":{"answer":"xbar"},"ybar":{"answer":"ybar"},"b":{"answer":"b","points":2.0},"a":{"answer":"a"},"sign":{"kind":"choice","options":[{"text":"They rise.","when":"b > 0"},{"text":"They fall.","when":"b < 0"}],"text":"What do sales do as it gets warmer?"},"why":{"kind":"text","text":"Say why."}},"hint":{"uncentred":"Take the means away first."}},"story":"kiosk.toml","stories":{"kiosk.toml":{"text":"A kiosk noted the temperature and its sales on {{ n }} days.","x":{"name":"temperature","unit":"°C","range":[12.0,36.0]},"y":{"name":"the number sold","range":[30.0,380.0]},"line":{"slope":[4.0,7.0],"noise":9.0,"intercept":[30.0,60.0]}}}}],"seed":"format-1"},"text":"format = 1\ntitle = \"Format 1\"\nseed = \"format-1\"\n\n[[exercise]]\nuse = \"own.toml\"\nstory = \"kiosk.toml\"\nn = 6\npoints = { b = 2 }\n","side_files":"2de01eb8d2796d82710d4996"}');
CREATE TABLE marks (student TEXT PRIMARY KEY, edition INTEGER NOT NULL, marks TEXT NOT NULL);
INSERT INTO "marks" VALUES('s001',1,'{"own.xbar":["23","correct","1","1",[],[]],"own.ybar":["166,67","correct","1","1",[],[]],"own.b":["7.18","incorrect","0","2",[],["uncentred"]],"own.a":["1.53","follow_through","1","1",[{"key":"marking.follow_through","details":{}}],[]],"own.sign":["1","correct","1","1",[],[]],"own.why":["Warm days sell more.\n# Even in spring.","incorrect","1/2","1",[{"key":"jobs.overridden","details":{"reason":"Half of it"}}],[]]}');
CREATE TABLE overrides (number INTEGER PRIMARY KEY, student TEXT NOT NULL, time TEXT NOT NULL, override TEXT NOT NULL);
INSERT INTO "overrides" VALUES(1,'s001','2027-01-02T09:45:03+00:00','{"student":"s001","part":"own.why","code":"VSA3-SBBW","typed":"Warm days sell more.\n# Even in spring.","points":"1/2","max_points":"1","reason":"Half of it"}');
CREATE TABLE printed (path TEXT PRIMARY KEY, stamp TEXT NOT NULL);
INSERT INTO "printed" VALUES('handouts/s001','b401868e5bf0a91b5a917ad6');
INSERT INTO "printed" VALUES('instructor/print/class.pdf','c4c00a4f06121277b8ee5a9b');
INSERT INTO "printed" VALUES('instructor/students.csv','c4c00a4f06121277b8ee5a9b');
INSERT INTO "printed" VALUES('instructor/key.csv','c4c00a4f06121277b8ee5a9b');
INSERT INTO "printed" VALUES('instructor/moodle-handouts.zip','c4c00a4f06121277b8ee5a9b');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('secret','format-1');
INSERT INTO "settings" VALUES('assignment','../homework.toml');
INSERT INTO "settings" VALUES('leftovers','[]');
CREATE TABLE students (id TEXT PRIMARY KEY, token TEXT UNIQUE, member TEXT NOT NULL);
INSERT INTO "students" VALUES('s001','OC4jGaZulCWo7H3Fc997ww','{"student":{"id":"s001","name":"","group":"","aliases":[]},"token":"OC4jGaZulCWo7H3Fc997ww","is_unnamed":true}');
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY, student TEXT NOT NULL, code TEXT NOT NULL, time TEXT NOT NULL,
    submission TEXT NOT NULL);
INSERT INTO "submissions" VALUES(1,'s001','VSA3-SBBW','2027-01-02T09:45:02+00:00','{"source":"class/handouts/s001/answers.txt","answers":{"own.xbar":"23","own.ybar":"166,67","own.b":"7.18","own.a":"1.53","own.sign":"1","own.why":"Warm days sell more.\n# Even in spring."},"student":"","code":"VSA3-SBBW","notes":[],"attachments":[],"return_address":"","sender":null,"filed_under":"","sent":""}');
CREATE TABLE variants (
    student TEXT NOT NULL, attempt INTEGER NOT NULL, code TEXT NOT NULL UNIQUE, folder TEXT NOT NULL UNIQUE,
    edition INTEGER NOT NULL, variant TEXT NOT NULL, PRIMARY KEY (student, attempt));
INSERT INTO "variants" VALUES('s001',1,'VSA3-SBBW','s001',1,'{"code":"VSA3-SBBW","draws":{"own":{"values":{"x":["26","22","30","18","25","17"],"y":["181","168","204","138","178","131"]},"rounding":{"working":2,"asked":{"xbar":2,"ybar":2,"b":2,"a":2}},"decimals":2,"story":"kiosk.toml","orders":{"sign":[0,1]}}}}');
CREATE INDEX submissions_by_student ON submissions (student);
CREATE INDEX overrides_by_student ON overrides (student);
COMMIT;
PRAGMA user_version = 1;
