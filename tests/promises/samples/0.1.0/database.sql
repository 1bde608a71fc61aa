BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0007');
CREATE TABLE allowances (
	"key" VARCHAR(64) NOT NULL, 
	used INTEGER NOT NULL, 
	resets_at DOUBLE NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "allowances" VALUES('ca5ef20517c5c46b6935b81ab0c7148cff6b335a052104b49259931ca7c54f48',0,1.79870438578734397885e+09);
INSERT INTO "allowances" VALUES('606c4762e5368015ff945cf229ce10390cee4e0ceb22727f86fd82710f27b3c6',1,1.79870438580121588703e+09);
INSERT INTO "allowances" VALUES('7be89c3f3655c3e69f68062640c304c253b5c9a252f6188ee5e82faf1c242235',0,1.79870438580301475525e+09);
INSERT INTO "allowances" VALUES('7bc251215a245c77b8f70b333ebdb52a30cdad444fcf8ab254a7e57a970b097f',1,1798704389.2614);
INSERT INTO "allowances" VALUES('cb2a4753b4ff6f3bbe1c444dd5acbb09324b8d2af5ca9082d14e87a24681446b',1,1.79870438927844786651e+09);
INSERT INTO "allowances" VALUES('739326048e2c45c13f6cef328595859947966ddbdba45e71804e94b0c5a6efe7',1,1.79870769070268106456e+09);
CREATE TABLE analyses (
	id VARCHAR(32) NOT NULL, 
	user_id INTEGER NOT NULL, 
	parent_id VARCHAR(32), 
	kind VARCHAR(20) NOT NULL, 
	title TEXT NOT NULL, 
	project_id INTEGER, 
	installation_id BIGINT, 
	repository_id BIGINT, 
	state VARCHAR(20) NOT NULL, 
	attempts INTEGER NOT NULL, 
	note TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	run_at DOUBLE NOT NULL, 
	lease VARCHAR(32), 
	request TEXT NOT NULL, 
	result TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "analyses" VALUES('ef6acccf4d306509e6fe0fc79684ea17',1,NULL,'code','main.py',NULL,NULL,NULL,'done',1,'',1.79870409070252108571e+09,1.79930889070218777651e+09,1.79870409413937425613e+09,'2cfc20aa4a710cdf62e54c95d6e85ce2','{"code":"def is_paid(status):\n    return status is \"paid\"\n"}','{"result":{"base":"","model":"scripted","complete":true,"skipped":[],"failures":[],"head":"","findings":[{"fingerprint":"cf936abec2b83df4","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"main.py","start_line":2,"line":2,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":2,"line":2,"replacement":"    return status == \"paid\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def is_paid(status):\n    return status is \"paid\"\n","code_line":1}],"withheld":[],"files_checked":1,"can_ask":true,"can_run":false},"steps":[],"contexts":["<code path=\"main.py\" commented_line=\"2\">\n   1 +def is_paid(status):\n   2 +    return status is \"paid\"\n</code>\n"]}');
CREATE TABLE cache (
	scope VARCHAR(300) NOT NULL, 
	kind VARCHAR(20) NOT NULL, 
	"key" VARCHAR(64) NOT NULL, 
	value BLOB NOT NULL, 
	stored_at DATETIME NOT NULL, 
	PRIMARY KEY (scope, kind, "key")
);
INSERT INTO "cache" VALUES('bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','reply','7207554364de1eda25e0f28f68d057e435d027b1ca3ad229d2a6e2a8ed2b2484',X'7B2264656665637473223A5B7B2270617468223A226578706F72742E7079222C226C696E65223A332C2271756F7465223A2220202020666F72207061676520696E2072616E676528746F74616C202F2F2073697A65293A222C2272656D6F766564223A22222C226661696C696E675F696E707574223A225769746820323530206F726465727320616E64206073697A653D313030602C20746869732066657463686573203230302E222C226361757365223A22546865206469766973696F6E20726F756E647320646F776E2E222C22636F6E73657175656E6365223A22546865206C617374207061727469616C2070616765206973206E6F206C6F6E676572206578706F727465642E222C2261666665637473223A5B5D2C2263617465676F7279223A22627567222C227365766572697479223A2268696768222C22636F6E666964656E6365223A2268696768227D5D2C227265736F6C766564223A5B5D7D','2026-12-31 08:00:07.342207');
INSERT INTO "cache" VALUES('bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','reply','0db8102b6c9b0a8105717de788e68f718cf07e473004200e764d0b09923fbe84',X'7B226669786573223A5B5D7D','2026-12-31 08:00:10.285492');
INSERT INTO "cache" VALUES('bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','memory','1f7953a058c0e1fa9febae90dd2a4ac6c5c8a057398cc9dd693a8566da46de37',X'7B22726561646572223A2234636632373563333332613533373734222C2272656164223A5B223248324E7A2D6669476D77386F497342222C226F516C73786A4576683732487862714B222C225846674A306B75475578444A74384A68222C22625A636277794D4B39654C6839624575222C2269617050783741416B664B2D42744C65225D2C226D656E646564223A5B5D2C22636C61696D73223A5B5D2C226669786573223A7B7D2C227465737473223A7B7D2C22746F6B656E73223A353336337D','2026-12-31 08:00:37.277385');
INSERT INTO "cache" VALUES('bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','reply','c91cff827a567330c21e2d212b9bc0a13d3eda328f26f59ccfc619f27b22a456',X'7B22616E73776572223A225769746820323530206F72646572732C2060323530202F2F203130306020697320322C20736F20746865206C61737420353020617265206E6576657220666574636865642E227D','2026-12-31 08:00:14.713304');
INSERT INTO "cache" VALUES('bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','reply','057b6765b06bcc58245fd9db725b4baff5944688abe93670fc9ffa1e39220924',X'7B2264656665637473223A5B5D2C227265736F6C766564223A5B5D7D','2026-12-31 08:00:19.531414');
INSERT INTO "cache" VALUES('bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','reply','234392e86e0478fb076f645db0e9298c942e6bf26a24623bc5229e8caa6a51d4',X'7B2264656665637473223A5B5D2C227265736F6C766564223A5B2234656330343533346666316431366631225D7D','2026-12-31 08:00:35.330558');
INSERT INTO "cache" VALUES('0fc92195714bfde070c863e39eccd2727e8aa2467a6e6fa099a1ac356b21e718','reply','196725bd34ee8b3381c1ec82c66f354c440cdfb52cfa522ad7d45071d4e004b6',X'7B2264656665637473223A5B5D2C227265736F6C766564223A5B5D7D','2026-12-31 08:01:32.711458');
CREATE TABLE checks (
	installation_id BIGINT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	head VARCHAR(64) NOT NULL, 
	conclusion VARCHAR(20), 
	was_reviewed BOOLEAN NOT NULL, 
	started_at DOUBLE NOT NULL, 
	PRIMARY KEY (installation_id, repository_id, number, head)
);
INSERT INTO "checks" VALUES(5000000004,5000000002,1,'eefff491d14347df8e995a972cefea4604418e3d','failure',1,1.79870399958316278454e+09);
INSERT INTO "checks" VALUES(5000000004,5000000002,1,'30c689706f1176383b0bb38597d4e05b152b1f6e','failure',1,1.7987040263115034103e+09);
INSERT INTO "checks" VALUES(5000000004,5000000002,1,'6a2dda0cc2fd231f2d065c8852e97d1e2ce6bdab','success',1,1.79870403187560915945e+09);
CREATE TABLE chores (
	name VARCHAR(20) NOT NULL, 
	due_at DOUBLE NOT NULL, 
	done_at DOUBLE NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "chores" VALUES('redelivery',1.79870412548892474177e+09,1.7987040054889247417e+09);
CREATE TABLE deliveries (
	guid VARCHAR(100) NOT NULL, 
	event VARCHAR(100) NOT NULL, 
	action VARCHAR(100) NOT NULL, 
	received_at DOUBLE NOT NULL, installation_id BIGINT, repository_id BIGINT, number INTEGER, 
	PRIMARY KEY (guid)
);
INSERT INTO "deliveries" VALUES('4052e441-16a7-491d-a975-a60305028b7e','installation','created',1.79870399787456798548e+09,5000000004,NULL,NULL);
INSERT INTO "deliveries" VALUES('a8c51482-8798-40fc-b431-fc8f82e49a00','pull_request','opened',1.79870399818964958192e+09,5000000004,5000000002,1);
INSERT INTO "deliveries" VALUES('3ebd0b08-44c9-49d4-83cb-77e3ed1475ef','pull_request_review_comment','created',1.79870401330995583529e+09,5000000004,5000000002,1);
INSERT INTO "deliveries" VALUES('6e16e2ab-9e1a-4163-b763-6f1f500c7dba','pull_request','synchronize',1798704015.44102,5000000004,5000000002,1);
INSERT INTO "deliveries" VALUES('93d65bf2-358a-49c1-8156-fc41925069ff','pull_request_review_comment','created',1.7987040258176212311e+09,5000000004,5000000002,1);
INSERT INTO "deliveries" VALUES('93070fae-44ba-4c15-aac5-34970ad4886a','pull_request','synchronize',1.79870403147025322912e+09,5000000004,5000000002,1);
INSERT INTO "deliveries" VALUES('12961a61-7da7-4e82-bc3e-f0d8ba4077c5','pull_request','closed',1.79870404051836371424e+09,5000000004,5000000002,1);
CREATE TABLE findings (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	subject VARCHAR(64) NOT NULL, 
	review_id BIGINT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	is_latest BOOLEAN NOT NULL, 
	position INTEGER, 
	outcome VARCHAR(20), 
	severity VARCHAR(20) NOT NULL, 
	family TEXT NOT NULL, 
	withheld VARCHAR(20), 
	fingerprint TEXT NOT NULL, 
	path TEXT NOT NULL, 
	url TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "findings" VALUES(1,1,'1',1,1.79870401154995751382e+09,0,0,'fixed','high','model-bug',NULL,'4ec04534ff1d16f1','export.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000011','{"fingerprint":"4ec04534ff1d16f1","rule":"model/bug","family":"model-bug","category":"bug","severity":"high","confidence":0.85,"inline":true,"path":"export.py","start_line":3,"line":3,"message":"The last partial page is no longer exported.","explanation":"With 250 orders and `size=100`, this fetches 200. The division rounds down.","related":[],"suggestion":null,"proof":null,"withheld":null,"learned":false,"code":"def export(fetch, total, size):\n    rows = []\n    for page in range(total // size):\n        rows += fetch(page)\n    return rows\n","code_line":1}');
INSERT INTO "findings" VALUES(2,1,'1',1,1.79870401154995751382e+09,0,1,'ignored','medium','is-literal',NULL,'8dcee372eb202a0c','cart.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000012','{"fingerprint":"8dcee372eb202a0c","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"cart.py","start_line":6,"line":6,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":6,"line":6,"replacement":"    return kind != \"sale\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def total(prices):\n    return sum(prices)\n\n\ndef is_gift(kind):\n    return kind is not \"sale\"\n","code_line":1}');
INSERT INTO "findings" VALUES(3,1,'1',1,1.79870401154995751382e+09,1,2,'applied','medium','is-literal',NULL,'cf936abec2b83df4','orders.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000013','{"fingerprint":"cf936abec2b83df4","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"orders.py","start_line":2,"line":2,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":2,"line":2,"replacement":"    return status == \"paid\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def is_paid(status):\n    return status is \"paid\"\n","code_line":1}');
INSERT INTO "findings" VALUES(4,1,'1',1,1.79870401154995751382e+09,0,3,'rejected','medium','mutable-default',NULL,'284a23fffd6d9534','rates.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000014','{"fingerprint":"284a23fffd6d9534","rule":"ruff/B006","family":"mutable-default","category":"bug","severity":"medium","confidence":0.85,"inline":true,"path":"rates.py","start_line":1,"line":1,"message":"This default is shared between calls, so one call''s changes show up in the next.","explanation":"A default is created once, when the function is defined.","related":[],"suggestion":{"start_line":1,"line":1,"replacement":"def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n","code_line":1}');
INSERT INTO "findings" VALUES(5,1,'1',2,1.79870402431999707217e+09,0,0,'fixed','high','model-bug',NULL,'4ec04534ff1d16f1','export.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000011','{"fingerprint":"4ec04534ff1d16f1","rule":"model/bug","family":"model-bug","category":"bug","severity":"high","confidence":0.85,"inline":true,"path":"export.py","start_line":3,"line":3,"message":"The last partial page is no longer exported.","explanation":"With 250 orders and `size=100`, this fetches 200. The division rounds down.","related":[],"suggestion":null,"proof":null,"withheld":null,"learned":false,"code":"def export(fetch, total, size):\n    rows = []\n    for page in range(total // size):\n        rows += fetch(page)\n    return rows\n","code_line":1}');
INSERT INTO "findings" VALUES(6,1,'1',2,1.79870402431999707217e+09,0,1,'ignored','medium','is-literal',NULL,'8dcee372eb202a0c','cart.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000012','{"fingerprint":"8dcee372eb202a0c","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"cart.py","start_line":6,"line":6,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":6,"line":6,"replacement":"    return kind != \"sale\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def total(prices):\n    return sum(prices)\n\n\ndef is_gift(kind):\n    return kind is not \"sale\"\n","code_line":1}');
INSERT INTO "findings" VALUES(7,1,'1',2,1.79870402431999707217e+09,0,3,'rejected','medium','mutable-default',NULL,'284a23fffd6d9534','rates.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000014','{"fingerprint":"284a23fffd6d9534","rule":"ruff/B006","family":"mutable-default","category":"bug","severity":"medium","confidence":0.85,"inline":true,"path":"rates.py","start_line":1,"line":1,"message":"This default is shared between calls, so one call''s changes show up in the next.","explanation":"A default is created once, when the function is defined.","related":[],"suggestion":{"start_line":1,"line":1,"replacement":"def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n","code_line":1}');
INSERT INTO "findings" VALUES(8,1,'1',3,1.79870402979795503614e+09,1,0,'fixed','high','model-bug',NULL,'4ec04534ff1d16f1','export.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000011','{"fingerprint":"4ec04534ff1d16f1","rule":"model/bug","family":"model-bug","category":"bug","severity":"high","confidence":0.85,"inline":true,"path":"export.py","start_line":3,"line":3,"message":"The last partial page is no longer exported.","explanation":"With 250 orders and `size=100`, this fetches 200. The division rounds down.","related":[],"suggestion":null,"proof":null,"withheld":null,"learned":false,"code":"def export(fetch, total, size):\n    rows = []\n    for page in range(total // size):\n        rows += fetch(page)\n    return rows\n","code_line":1}');
INSERT INTO "findings" VALUES(9,1,'1',3,1.79870402979795503614e+09,0,1,'ignored','medium','is-literal',NULL,'8dcee372eb202a0c','cart.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000012','{"fingerprint":"8dcee372eb202a0c","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"cart.py","start_line":6,"line":6,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":6,"line":6,"replacement":"    return kind != \"sale\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def total(prices):\n    return sum(prices)\n\n\ndef is_gift(kind):\n    return kind is not \"sale\"\n","code_line":1}');
INSERT INTO "findings" VALUES(10,1,'1',3,1.79870402979795503614e+09,0,3,'rejected','medium','mutable-default','dismissed','284a23fffd6d9534','rates.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000014','{"fingerprint":"284a23fffd6d9534","rule":"ruff/B006","family":"mutable-default","category":"bug","severity":"medium","confidence":0.85,"inline":false,"path":"rates.py","start_line":1,"line":1,"message":"This default is shared between calls, so one call''s changes show up in the next.","explanation":"A default is created once, when the function is defined.","related":[],"suggestion":{"start_line":1,"line":1,"replacement":"def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":"dismissed","learned":false,"code":"def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n","code_line":1}');
INSERT INTO "findings" VALUES(11,1,'1',4,1.79870403889972329137e+09,1,1,'ignored','medium','is-literal',NULL,'8dcee372eb202a0c','cart.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000012','{"fingerprint":"8dcee372eb202a0c","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"cart.py","start_line":9,"line":9,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":9,"line":9,"replacement":"    return kind != \"sale\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def total(prices):\n    return sum(prices)\n\n\ndef is_gift(kind):\n    return kind is not \"sale\"\n","code_line":4}');
INSERT INTO "findings" VALUES(12,1,'1',4,1.79870403889972329137e+09,1,3,'rejected','medium','mutable-default','dismissed','284a23fffd6d9534','rates.py','http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000014','{"fingerprint":"284a23fffd6d9534","rule":"ruff/B006","family":"mutable-default","category":"bug","severity":"medium","confidence":0.77,"inline":false,"path":"rates.py","start_line":1,"line":1,"message":"This default is shared between calls, so one call''s changes show up in the next.","explanation":"A default is created once, when the function is defined.","related":[],"suggestion":{"start_line":1,"line":1,"replacement":"def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":"dismissed","learned":false,"code":"def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n","code_line":1}');
INSERT INTO "findings" VALUES(13,2,'5fae11fdb930bf715f19e3d326bcf70d1faf351b',5,1798704040.0,1,0,'ignored','medium','is-literal',NULL,'8dcee372eb202a0c','cart.py','','{"fingerprint":"8dcee372eb202a0c","rule":"ruff/F632","family":"is-literal","category":"bug","severity":"medium","confidence":0.95,"inline":true,"path":"cart.py","start_line":9,"line":9,"message":"Comparing with a literal by `is` can give the wrong answer for an equal value.","explanation":"`is` tests identity, and an equal value made at run time is usually another object.","related":[],"suggestion":{"start_line":9,"line":9,"replacement":"    return kind != \"sale\"\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def total(prices):\n    return sum(prices)\n\n\ndef is_gift(kind):\n    return kind is not \"sale\"\n","code_line":4}');
INSERT INTO "findings" VALUES(14,2,'5fae11fdb930bf715f19e3d326bcf70d1faf351b',5,1798704040.0,1,1,'ignored','medium','mutable-default',NULL,'284a23fffd6d9534','rates.py','','{"fingerprint":"284a23fffd6d9534","rule":"ruff/B006","family":"mutable-default","category":"bug","severity":"medium","confidence":0.85,"inline":true,"path":"rates.py","start_line":1,"line":1,"message":"This default is shared between calls, so one call''s changes show up in the next.","explanation":"A default is created once, when the function is defined.","related":[],"suggestion":{"start_line":1,"line":1,"replacement":"def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n","checks":["parses","regraded"],"score":60},"proof":null,"withheld":null,"learned":false,"code":"def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n","code_line":1}');
CREATE TABLE grants (
	user_id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	PRIMARY KEY (user_id, project_id)
);
INSERT INTO "grants" VALUES(1,1);
CREATE TABLE installations (
	id BIGINT NOT NULL, 
	is_suspended BOOLEAN NOT NULL, 
	is_deleted BOOLEAN NOT NULL, 
	served_at DOUBLE NOT NULL, 
	limited_until DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "installations" VALUES(5000000004,0,0,1.79870404055595803265e+09,0.0);
CREATE TABLE jobs (
	id INTEGER NOT NULL, 
	delivery VARCHAR(100) NOT NULL, 
	installation_id BIGINT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	kind VARCHAR(20) NOT NULL, 
	payload TEXT NOT NULL, 
	state VARCHAR(20) NOT NULL, 
	attempts INTEGER NOT NULL, 
	note TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	run_at DOUBLE NOT NULL, 
	lease VARCHAR(32), 
	seconds DOUBLE, has_reviewed BOOLEAN, 
	PRIMARY KEY (id)
);
INSERT INTO "jobs" VALUES(1,'a8c51482-8798-40fc-b431-fc8f82e49a00',5000000004,5000000002,1,'review','{}','done',1,'4 findings in 4 files at eefff49',1.79870399820045232777e+09,1.79870401252220439907e+09,'621ba28104b71e26f18dc45891c572fd',1.36391632360000585326e+01,1);
INSERT INTO "jobs" VALUES(2,'3ebd0b08-44c9-49d4-83cb-77e3ed1475ef',5000000004,5000000002,1,'comment','{}','done',1,'The comment was answered.',1.79870401332912445068e+09,1.79870401484330916406e+09,'e93a4a1a9fcf4176b6d3af877cb29c2a',1.38859045399976821499e+00,0);
INSERT INTO "jobs" VALUES(3,'6e16e2ab-9e1a-4163-b763-6f1f500c7dba',5000000004,5000000002,1,'review','{}','done',1,'3 findings in 4 files at 30c6897',1.79870401545419383044e+09,1.79870402534498763087e+09,'536d9bced74b382a4c71fe0fc94eabce',9.72604221999972651246e+00,1);
INSERT INTO "jobs" VALUES(4,'93d65bf2-358a-49c1-8156-fc41925069ff',5000000004,5000000002,1,'comment','{}','done',1,'2 findings in 4 files at 30c6897',1.79870402582649159431e+09,1.79870403080539488799e+09,'57843a9a8cef18f81363c3081c986fa0',4.75592126699984873994e+00,1);
INSERT INTO "jobs" VALUES(5,'93070fae-44ba-4c15-aac5-34970ad4886a',5000000004,5000000002,1,'review','{}','done',1,'1 finding in 4 files at 6a2dda0',1.79870403148439502718e+09,1.79870403992980480191e+09,'3c990fc345dc420daa33466053d9105e',8.25428723000004538334e+00,1);
INSERT INTO "jobs" VALUES(6,'12961a61-7da7-4e82-bc3e-f0d8ba4077c5',5000000004,5000000002,1,'score','{}','done',1,'Scored 4 comments.',1.79870404053065371515e+09,1.79870404449026250835e+09,'b4d1de722501de489c17893b2ea60bbc',3.90748996599995734868e+00,0);
CREATE TABLE missing_deliveries (
	guid VARCHAR(100) NOT NULL, 
	id BIGINT NOT NULL, 
	sent_at DOUBLE NOT NULL, 
	asks INTEGER NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (guid)
);
INSERT INTO "missing_deliveries" VALUES('lost',1099511627776,1.5,0,0.0);
CREATE TABLE mute_overrides (
	project_id INTEGER NOT NULL, 
	mute VARCHAR(16) NOT NULL, 
	detail TEXT NOT NULL, 
	PRIMARY KEY (project_id, mute)
);
INSERT INTO "mute_overrides" VALUES(1,'mutable-default','{"rule": "mutable-default", "like": null, "by": "maya"}');
CREATE TABLE projects (
	id INTEGER NOT NULL, 
	scope VARCHAR(64) NOT NULL, 
	name VARCHAR(300) NOT NULL, 
	kind VARCHAR(20) NOT NULL, 
	settings TEXT NOT NULL, installation_id BIGINT, repository_id BIGINT, settings_origin TEXT, url TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (scope)
);
INSERT INTO "projects" VALUES(1,'bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6','acme/shop','app','{"fail_on":"high","paths":[]}',5000000004,5000000002,'`.nitless.toml` on `main`',NULL);
INSERT INTO "projects" VALUES(2,'4df512a42121e19b71735f9f3bc9e4536c39dd324d2d48694ab542b8b65e10f0','shop','replay','{"fail_on":"high"}',NULL,NULL,'`.nitless.toml` on `HEAD`',NULL);
CREATE TABLE registration (
	id INTEGER NOT NULL, 
	app_id VARCHAR(100) NOT NULL, 
	private_key TEXT NOT NULL, 
	webhook_secret TEXT NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "registration" VALUES(1,'5000000003','its key','its secret');
CREATE TABLE repositories (
	installation_id BIGINT NOT NULL, 
	id BIGINT NOT NULL, 
	full_name VARCHAR(200) NOT NULL, 
	is_removed BOOLEAN NOT NULL, 
	PRIMARY KEY (installation_id, id)
);
INSERT INTO "repositories" VALUES(5000000004,5000000002,'acme/shop',0);
CREATE TABLE reviews (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	subject VARCHAR(64) NOT NULL, 
	head VARCHAR(64) NOT NULL, 
	created_at DOUBLE NOT NULL, 
	seconds DOUBLE NOT NULL, 
	tokens INTEGER NOT NULL, 
	report TEXT NOT NULL, 
	reviewer VARCHAR(64) NOT NULL, 
	judged_at VARCHAR(64) NOT NULL, coverage TEXT DEFAULT '{}' NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "reviews" VALUES(1,1,'1','eefff491d14347df8e995a972cefea4604418e3d',1.79870401154995751382e+09,1.19305194099997606831e+01,2412,'{
  "version": 1,
  "base": "130588f47841d5616d5161eec000c009f4e6aabf",
  "head": "eefff491d14347df8e995a972cefea4604418e3d",
  "working_tree": false,
  "complete": true,
  "findings": [
    {
      "fingerprint": "4ec04534ff1d16f1",
      "rule": "model/bug",
      "family": "model-bug",
      "category": "bug",
      "severity": "high",
      "confidence": 0.85,
      "inline": true,
      "path": "export.py",
      "start_line": 3,
      "line": 3,
      "message": "The last partial page is no longer exported.",
      "explanation": "With 250 orders and `size=100`, this fetches 200. The division rounds down.",
      "related": [],
      "suggestion": null,
      "proof": null
    },
    {
      "fingerprint": "8dcee372eb202a0c",
      "rule": "ruff/F632",
      "family": "is-literal",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.95,
      "inline": true,
      "path": "cart.py",
      "start_line": 6,
      "line": 6,
      "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.",
      "explanation": "`is` tests identity, and an equal value made at run time is usually another object.",
      "related": [],
      "suggestion": {
        "start_line": 6,
        "line": 6,
        "replacement": "    return kind != \"sale\"\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    },
    {
      "fingerprint": "cf936abec2b83df4",
      "rule": "ruff/F632",
      "family": "is-literal",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.95,
      "inline": true,
      "path": "orders.py",
      "start_line": 2,
      "line": 2,
      "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.",
      "explanation": "`is` tests identity, and an equal value made at run time is usually another object.",
      "related": [],
      "suggestion": {
        "start_line": 2,
        "line": 2,
        "replacement": "    return status == \"paid\"\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    },
    {
      "fingerprint": "284a23fffd6d9534",
      "rule": "ruff/B006",
      "family": "mutable-default",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.85,
      "inline": true,
      "path": "rates.py",
      "start_line": 1,
      "line": 1,
      "message": "This default is shared between calls, so one call''s changes show up in the next.",
      "explanation": "A default is created once, when the function is defined.",
      "related": [],
      "suggestion": {
        "start_line": 1,
        "line": 1,
        "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    }
  ],
  "withheld": [],
  "skipped": [],
  "sandbox": null,
  "usage": {
    "files_checked": 4,
    "files_read_by_model": 4,
    "model": "scripted",
    "calls": 2,
    "cached_calls": 0,
    "prompt_characters": 6851,
    "prompt_tokens": 2283,
    "completion_tokens": 129,
    "dropped_findings": 0
  }
}','','','{"base":"130588f47841d5616d5161eec000c009f4e6aabf","model":"scripted","complete":true,"skipped":[],"failures":[]}');
INSERT INTO "reviews" VALUES(2,1,'1','30c689706f1176383b0bb38597d4e05b152b1f6e',1.79870402431999707217e+09,8.65191180800002257456e+00,1451,'{
  "version": 1,
  "base": "130588f47841d5616d5161eec000c009f4e6aabf",
  "head": "30c689706f1176383b0bb38597d4e05b152b1f6e",
  "working_tree": false,
  "complete": true,
  "findings": [
    {
      "fingerprint": "4ec04534ff1d16f1",
      "rule": "model/bug",
      "family": "model-bug",
      "category": "bug",
      "severity": "high",
      "confidence": 0.85,
      "inline": true,
      "path": "export.py",
      "start_line": 3,
      "line": 3,
      "message": "The last partial page is no longer exported.",
      "explanation": "With 250 orders and `size=100`, this fetches 200. The division rounds down.",
      "related": [],
      "suggestion": null,
      "proof": null
    },
    {
      "fingerprint": "8dcee372eb202a0c",
      "rule": "ruff/F632",
      "family": "is-literal",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.95,
      "inline": true,
      "path": "cart.py",
      "start_line": 6,
      "line": 6,
      "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.",
      "explanation": "`is` tests identity, and an equal value made at run time is usually another object.",
      "related": [],
      "suggestion": {
        "start_line": 6,
        "line": 6,
        "replacement": "    return kind != \"sale\"\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    },
    {
      "fingerprint": "284a23fffd6d9534",
      "rule": "ruff/B006",
      "family": "mutable-default",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.85,
      "inline": true,
      "path": "rates.py",
      "start_line": 1,
      "line": 1,
      "message": "This default is shared between calls, so one call''s changes show up in the next.",
      "explanation": "A default is created once, when the function is defined.",
      "related": [],
      "suggestion": {
        "start_line": 1,
        "line": 1,
        "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    }
  ],
  "withheld": [],
  "skipped": [],
  "sandbox": null,
  "usage": {
    "files_checked": 4,
    "files_read_by_model": 4,
    "model": "scripted",
    "calls": 1,
    "cached_calls": 0,
    "prompt_characters": 4323,
    "prompt_tokens": 1441,
    "completion_tokens": 10,
    "dropped_findings": 0
  }
}','','','{"base":"130588f47841d5616d5161eec000c009f4e6aabf","model":"scripted","complete":true,"skipped":[],"failures":[]}');
INSERT INTO "reviews" VALUES(3,1,'1','30c689706f1176383b0bb38597d4e05b152b1f6e',1.79870402979795503614e+09,3.65085982799973862711e+00,0,'{
  "version": 1,
  "base": "130588f47841d5616d5161eec000c009f4e6aabf",
  "head": "30c689706f1176383b0bb38597d4e05b152b1f6e",
  "working_tree": false,
  "complete": true,
  "findings": [
    {
      "fingerprint": "4ec04534ff1d16f1",
      "rule": "model/bug",
      "family": "model-bug",
      "category": "bug",
      "severity": "high",
      "confidence": 0.85,
      "inline": true,
      "path": "export.py",
      "start_line": 3,
      "line": 3,
      "message": "The last partial page is no longer exported.",
      "explanation": "With 250 orders and `size=100`, this fetches 200. The division rounds down.",
      "related": [],
      "suggestion": null,
      "proof": null
    },
    {
      "fingerprint": "8dcee372eb202a0c",
      "rule": "ruff/F632",
      "family": "is-literal",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.95,
      "inline": true,
      "path": "cart.py",
      "start_line": 6,
      "line": 6,
      "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.",
      "explanation": "`is` tests identity, and an equal value made at run time is usually another object.",
      "related": [],
      "suggestion": {
        "start_line": 6,
        "line": 6,
        "replacement": "    return kind != \"sale\"\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    }
  ],
  "withheld": [
    {
      "fingerprint": "284a23fffd6d9534",
      "rule": "ruff/B006",
      "family": "mutable-default",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.85,
      "inline": false,
      "path": "rates.py",
      "start_line": 1,
      "line": 1,
      "message": "This default is shared between calls, so one call''s changes show up in the next.",
      "explanation": "A default is created once, when the function is defined.",
      "related": [],
      "suggestion": {
        "start_line": 1,
        "line": 1,
        "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null,
      "reason": "dismissed",
      "learned": false
    }
  ],
  "skipped": [],
  "sandbox": null,
  "usage": {
    "files_checked": 4,
    "files_read_by_model": 4,
    "model": "scripted",
    "calls": 0,
    "cached_calls": 0,
    "prompt_characters": 0,
    "prompt_tokens": 0,
    "completion_tokens": 0,
    "dropped_findings": 0
  }
}','','','{"base":"130588f47841d5616d5161eec000c009f4e6aabf","model":"scripted","complete":true,"skipped":[],"failures":[]}');
INSERT INTO "reviews" VALUES(4,1,'1','6a2dda0cc2fd231f2d065c8852e97d1e2ce6bdab',1.79870403889972329137e+09,7.20273174299973106826e+00,1500,'{
  "version": 1,
  "base": "fe3cb955740fdbe3d75986b382351f98f97e14a1",
  "head": "6a2dda0cc2fd231f2d065c8852e97d1e2ce6bdab",
  "working_tree": false,
  "complete": true,
  "findings": [
    {
      "fingerprint": "8dcee372eb202a0c",
      "rule": "ruff/F632",
      "family": "is-literal",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.95,
      "inline": true,
      "path": "cart.py",
      "start_line": 9,
      "line": 9,
      "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.",
      "explanation": "`is` tests identity, and an equal value made at run time is usually another object.",
      "related": [],
      "suggestion": {
        "start_line": 9,
        "line": 9,
        "replacement": "    return kind != \"sale\"\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    }
  ],
  "withheld": [
    {
      "fingerprint": "284a23fffd6d9534",
      "rule": "ruff/B006",
      "family": "mutable-default",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.77,
      "inline": false,
      "path": "rates.py",
      "start_line": 1,
      "line": 1,
      "message": "This default is shared between calls, so one call''s changes show up in the next.",
      "explanation": "A default is created once, when the function is defined.",
      "related": [],
      "suggestion": {
        "start_line": 1,
        "line": 1,
        "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null,
      "reason": "dismissed",
      "learned": false
    }
  ],
  "skipped": [],
  "sandbox": null,
  "usage": {
    "files_checked": 4,
    "files_read_by_model": 4,
    "model": "scripted",
    "calls": 1,
    "cached_calls": 0,
    "prompt_characters": 4454,
    "prompt_tokens": 1484,
    "completion_tokens": 16,
    "dropped_findings": 0
  }
}','','','{"base":"fe3cb955740fdbe3d75986b382351f98f97e14a1","model":"scripted","complete":true,"skipped":[],"failures":[]}');
INSERT INTO "reviews" VALUES(5,2,'5fae11fdb930bf715f19e3d326bcf70d1faf351b','5fae11fdb930bf715f19e3d326bcf70d1faf351b',1798704040.0,2.47875792400009231641e+00,0,'{
  "version": 1,
  "base": "fe3cb955740fdbe3d75986b382351f98f97e14a1",
  "head": "5fae11fdb930bf715f19e3d326bcf70d1faf351b",
  "working_tree": false,
  "complete": true,
  "findings": [
    {
      "fingerprint": "8dcee372eb202a0c",
      "rule": "ruff/F632",
      "family": "is-literal",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.95,
      "inline": true,
      "path": "cart.py",
      "start_line": 9,
      "line": 9,
      "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.",
      "explanation": "`is` tests identity, and an equal value made at run time is usually another object.",
      "related": [],
      "suggestion": {
        "start_line": 9,
        "line": 9,
        "replacement": "    return kind != \"sale\"\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    },
    {
      "fingerprint": "284a23fffd6d9534",
      "rule": "ruff/B006",
      "family": "mutable-default",
      "category": "bug",
      "severity": "medium",
      "confidence": 0.85,
      "inline": true,
      "path": "rates.py",
      "start_line": 1,
      "line": 1,
      "message": "This default is shared between calls, so one call''s changes show up in the next.",
      "explanation": "A default is created once, when the function is defined.",
      "related": [],
      "suggestion": {
        "start_line": 1,
        "line": 1,
        "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n",
        "checks": [
          "parses",
          "regraded"
        ],
        "score": 60
      },
      "proof": null
    }
  ],
  "withheld": [],
  "skipped": [],
  "sandbox": null,
  "usage": {
    "files_checked": 4,
    "files_read_by_model": 0
  }
}','8ff67d4d0413a5d5ffb5f49eb5e3f3053441664487fe47e7806879e6834d1090','5fae11fdb930bf715f19e3d326bcf70d1faf351b','{"base":"fe3cb955740fdbe3d75986b382351f98f97e14a1","model":null,"complete":true,"skipped":[],"failures":[]}');
CREATE TABLE scores (
	project_id INTEGER NOT NULL, 
	subject VARCHAR(64) NOT NULL, 
	position INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	teaches BOOLEAN NOT NULL, 
	detail TEXT NOT NULL, day INTEGER DEFAULT '0' NOT NULL, endorsed INTEGER DEFAULT '0' NOT NULL, outcome VARCHAR(20) DEFAULT '' NOT NULL, severity VARCHAR(20) DEFAULT '' NOT NULL, family TEXT DEFAULT '' NOT NULL, commented DOUBLE, background DOUBLE, seconds_to_fix DOUBLE, 
	PRIMARY KEY (project_id, subject, position)
);
INSERT INTO "scores" VALUES(1,'1',0,1798704011.0,1,'{"id": 5000000011, "pull": 1, "url": "http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000011", "fingerprint": "4ec04534ff1d16f1", "rule": "model/bug", "family": "model-bug", "category": "bug", "severity": "high", "model": "scripted", "message": "The last partial page is no longer exported.", "path": "export.py", "start_line": 3, "line": 3, "suggestion": null, "commit": "eefff491d14347df8e995a972cefea4604418e3d", "base": "130588f47841d5616d5161eec000c009f4e6aabf", "created_at": "2026-12-31T08:00:11Z", "tokens": 603, "outcome": "fixed", "lesson": "fixed", "endorsed": false, "is_final": true, "addressed_at": "2026-12-31T08:00:33Z", "churn": {"commented": 1.0, "background": 0.0}, "evidence": {"why": "The code changed, and the finding''s check no longer fires.", "commit": "6a2dda0cc2fd231f2d065c8852e97d1e2ce6bdab", "before": "    for page in range(total // size):\n", "after": "    for page in range((total + size - 1) // size):\n", "path": "export.py", "line": 3, "by": "", "reason": "", "similarity": null}, "code": "def export(fetch, total, size):\n    rows = []\n    for page in range(total // size):\n        rows += fetch(page)\n    return rows\n", "code_line": 1}',20818,0,'fixed','high','model-bug',1.0,0.0,22.0);
INSERT INTO "scores" VALUES(1,'1',1,1798704012.0,1,'{"id": 5000000012, "pull": 1, "url": "http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000012", "fingerprint": "8dcee372eb202a0c", "rule": "ruff/F632", "family": "is-literal", "category": "bug", "severity": "medium", "model": "scripted", "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.", "path": "cart.py", "start_line": 6, "line": 6, "suggestion": {"start_line": 6, "line": 6, "replacement": "    return kind != \"sale\"\n"}, "commit": "eefff491d14347df8e995a972cefea4604418e3d", "base": "130588f47841d5616d5161eec000c009f4e6aabf", "created_at": "2026-12-31T08:00:12Z", "tokens": 603, "outcome": "ignored", "lesson": "ignored", "endorsed": false, "is_final": true, "addressed_at": null, "churn": {"commented": 0.0, "background": 0.0}, "evidence": {"why": "It was merged with the fault still there.", "commit": "6a2dda0cc2fd231f2d065c8852e97d1e2ce6bdab", "before": "    return kind is not \"sale\"\n", "after": "    return kind is not \"sale\"\n", "path": "cart.py", "line": 9, "by": "", "reason": "", "similarity": null}, "code": "def is_gift(kind):\n    return kind is not \"sale\"\n", "code_line": 5}',20818,0,'ignored','medium','is-literal',0.0,0.0,NULL);
INSERT INTO "scores" VALUES(1,'1',2,1798704013.0,1,'{"id": 5000000013, "pull": 1, "url": "http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000013", "fingerprint": "cf936abec2b83df4", "rule": "ruff/F632", "family": "is-literal", "category": "bug", "severity": "medium", "model": "scripted", "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.", "path": "orders.py", "start_line": 2, "line": 2, "suggestion": {"start_line": 2, "line": 2, "replacement": "    return status == \"paid\"\n"}, "commit": "eefff491d14347df8e995a972cefea4604418e3d", "base": "130588f47841d5616d5161eec000c009f4e6aabf", "created_at": "2026-12-31T08:00:13Z", "tokens": 603, "outcome": "applied", "lesson": "applied", "endorsed": false, "is_final": true, "addressed_at": "2026-12-31T08:00:20Z", "churn": {"commented": 1.0, "background": 0.0}, "evidence": {"why": "The suggested text is in place.", "commit": "30c689706f1176383b0bb38597d4e05b152b1f6e", "before": "    return status is \"paid\"\n", "after": "    return status == \"paid\"\n", "path": "orders.py", "line": 2, "by": "", "reason": "", "similarity": 1.0}, "code": "def is_paid(status):\n    return status is \"paid\"\n", "code_line": 1}',20818,0,'applied','medium','is-literal',1.0,0.0,7.0);
INSERT INTO "scores" VALUES(1,'1',3,1798704014.0,1,'{"id": 5000000014, "pull": 1, "url": "http://127.0.0.1:57247/acme/shop/pull/1#discussion_r5000000014", "fingerprint": "284a23fffd6d9534", "rule": "ruff/B006", "family": "mutable-default", "category": "bug", "severity": "medium", "model": "scripted", "message": "This default is shared between calls, so one call''s changes show up in the next.", "path": "rates.py", "start_line": 1, "line": 1, "suggestion": {"start_line": 1, "line": 1, "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n"}, "commit": "eefff491d14347df8e995a972cefea4604418e3d", "base": "130588f47841d5616d5161eec000c009f4e6aabf", "created_at": "2026-12-31T08:00:14Z", "tokens": 603, "outcome": "rejected", "lesson": "rejected", "endorsed": false, "is_final": true, "addressed_at": null, "churn": {"commented": 0.0, "background": 0.0}, "evidence": {"why": "It was dismissed.", "commit": "6a2dda0cc2fd231f2d065c8852e97d1e2ce6bdab", "before": "def remember(rate, seen=[]):\n", "after": "def remember(rate, seen=[]):\n", "path": "rates.py", "line": 1, "by": "maya", "reason": "It is a cache.", "similarity": null}, "code": "def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n", "code_line": 1}',20818,0,'rejected','medium','mutable-default',0.0,0.0,NULL);
INSERT INTO "scores" VALUES(2,'5fae11fdb930bf715f19e3d326bcf70d1faf351b',0,1798704040.0,1,'{"id": null, "pull": null, "url": "", "fingerprint": "8dcee372eb202a0c", "rule": "ruff/F632", "family": "is-literal", "category": "bug", "severity": "medium", "model": "", "message": "Comparing with a literal by `is` can give the wrong answer for an equal value.", "path": "cart.py", "start_line": 9, "line": 9, "suggestion": {"start_line": 9, "line": 9, "replacement": "    return kind != \"sale\"\n"}, "commit": "5fae11fdb930bf715f19e3d326bcf70d1faf351b", "base": "fe3cb955740fdbe3d75986b382351f98f97e14a1", "created_at": "2026-12-31T08:00:40Z", "tokens": 0, "outcome": "ignored", "lesson": "ignored", "endorsed": false, "is_final": true, "addressed_at": null, "churn": {"commented": 0.0, "background": 0.0}, "evidence": {"why": "It was merged with the fault still there.", "commit": "5fae11fdb930bf715f19e3d326bcf70d1faf351b", "before": "    return kind is not \"sale\"\n", "after": "    return kind is not \"sale\"\n", "path": "cart.py", "line": 9, "by": "", "reason": "", "similarity": null}, "code": "def is_gift(kind):\n    return kind is not \"sale\"\n", "code_line": 8}',20818,0,'ignored','medium','is-literal',0.0,0.0,NULL);
INSERT INTO "scores" VALUES(2,'5fae11fdb930bf715f19e3d326bcf70d1faf351b',1,1798704040.0,1,'{"id": null, "pull": null, "url": "", "fingerprint": "284a23fffd6d9534", "rule": "ruff/B006", "family": "mutable-default", "category": "bug", "severity": "medium", "model": "", "message": "This default is shared between calls, so one call''s changes show up in the next.", "path": "rates.py", "start_line": 1, "line": 1, "suggestion": {"start_line": 1, "line": 1, "replacement": "def remember(rate, seen=None):\n    if seen is None:\n        seen = []\n"}, "commit": "5fae11fdb930bf715f19e3d326bcf70d1faf351b", "base": "fe3cb955740fdbe3d75986b382351f98f97e14a1", "created_at": "2026-12-31T08:00:40Z", "tokens": 0, "outcome": "ignored", "lesson": "ignored", "endorsed": false, "is_final": true, "addressed_at": null, "churn": {"commented": 0.0, "background": 0.0}, "evidence": {"why": "It was merged with the fault still there.", "commit": "5fae11fdb930bf715f19e3d326bcf70d1faf351b", "before": "def remember(rate, seen=[]):\n", "after": "def remember(rate, seen=[]):\n", "path": "rates.py", "line": 1, "by": "", "reason": "", "similarity": null}, "code": "def remember(rate, seen=[]):\n    seen.append(rate)\n    return seen\n", "code_line": 1}',20818,0,'ignored','medium','mutable-default',0.0,0.0,NULL);
CREATE TABLE setup_links (
	digest VARCHAR(64) NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (digest)
);
INSERT INTO "setup_links" VALUES('0000000000000000000000000000000000000000000000000000000000000000',2.5);
CREATE TABLE sign_ins (
	id VARCHAR(32) NOT NULL, 
	user_id INTEGER NOT NULL, 
	"key" VARCHAR(64) NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "sign_ins" VALUES('1e31e81bc0e01d3e9fd7b4cacf5a16a0',1,'83d989b61c27114384867bc141aa4571adb1de455155a4f0cad141e48fcd24e1',1798732886.0);
INSERT INTO "sign_ins" VALUES('9a1e4fe42c4cb577ab27c17a1ae20ab2',1,'fa13dc176b2905396ba9555629dffc083e83daadcdf42dbb34e662fded6b4ccb',1798732889.0);
CREATE TABLE spending (
	id INTEGER NOT NULL, 
	scope VARCHAR(64) NOT NULL, 
	number INTEGER NOT NULL, 
	outsider VARCHAR(100) NOT NULL, 
	tokens INTEGER NOT NULL, 
	is_settled BOOLEAN NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "spending" VALUES(1,'bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6',1,'',2412,1,1.79870400005665349958e+09);
INSERT INTO "spending" VALUES(2,'bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6',1,'',461,1,1.79870401444799709322e+09);
INSERT INTO "spending" VALUES(3,'bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6',1,'',1451,1,1.79870401620910072321e+09);
INSERT INTO "spending" VALUES(4,'bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6',1,'',0,1,1.79870402783762216563e+09);
INSERT INTO "spending" VALUES(5,'bd4314adc61e635bcd399ff7b36bdeaacd7129e9cd1ceb423187e14971c011d6',1,'',1500,1,1.79870403239062952999e+09);
INSERT INTO "spending" VALUES(6,'0fc92195714bfde070c863e39eccd2727e8aa2467a6e6fa099a1ac356b21e718',0,'',1385,1,1.7987040909931921959e+09);
CREATE TABLE subjects (
	project_id INTEGER NOT NULL, 
	subject VARCHAR(64) NOT NULL, 
	reviewed_at DOUBLE NOT NULL, 
	comments INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	PRIMARY KEY (project_id, subject)
);
INSERT INTO "subjects" VALUES(1,'1',1.79870403889972329137e+09,4,'Export orders');
INSERT INTO "subjects" VALUES(2,'5fae11fdb930bf715f19e3d326bcf70d1faf351b',1798704040.0,2,'Export orders (#1)');
CREATE TABLE users (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(64) NOT NULL, 
	password_hash TEXT NOT NULL, 
	is_admin BOOLEAN NOT NULL, 
	UNIQUE (name)
);
INSERT INTO "users" VALUES(1,'maya','$argon2id$v=19$m=65536,t=3,p=4$8Nmrwh2iPcWJijx8BZMklQ$7q9+l18KVxHBLbsEFcPLt3ZyQGvvGeiKoC+s6GLmsQU',1);
CREATE TABLE watches (
	installation_id BIGINT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	number INTEGER NOT NULL, 
	since DOUBLE NOT NULL, 
	due_at DOUBLE NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	PRIMARY KEY (installation_id, repository_id, number)
);
INSERT INTO "watches" VALUES(5000000004,5000000002,1,1.79870404448113775253e+09,1.79870494448113775248e+09,'unseen');
CREATE INDEX ix_cache_stored_at ON cache (stored_at);
CREATE INDEX ix_checks_conclusion ON checks (conclusion);
CREATE INDEX ix_checks_started_at ON checks (started_at);
CREATE INDEX ix_jobs_due ON jobs (state, installation_id, run_at);
CREATE INDEX ix_jobs_pull ON jobs (repository_id, number);
CREATE UNIQUE INDEX ix_jobs_running ON jobs (repository_id, number) WHERE state = 'running';
CREATE INDEX ix_repositories_is_removed ON repositories (is_removed);
CREATE INDEX ix_reviews_subject ON reviews (project_id, subject);
CREATE INDEX ix_watches_due_at ON watches (due_at);
CREATE INDEX ix_spending_at ON spending (at);
CREATE INDEX ix_spending_pull ON spending (scope, number);
CREATE INDEX ix_sign_ins_expires_at ON sign_ins (expires_at);
CREATE INDEX ix_sign_ins_user_id ON sign_ins (user_id);
CREATE INDEX ix_allowances_resets_at ON allowances (resets_at);
CREATE INDEX ix_projects_repository ON projects (repository_id, installation_id);
CREATE INDEX ix_subjects_time ON subjects (project_id, reviewed_at, subject, comments);
CREATE INDEX ix_subjects_all ON subjects (reviewed_at, subject, project_id, comments);
CREATE INDEX ix_reviews_time ON reviews (project_id, created_at, id, seconds, tokens);
CREATE INDEX ix_reviews_all ON reviews (created_at, id, project_id, seconds, tokens);
CREATE INDEX ix_reviews_seconds ON reviews (seconds, project_id, created_at);
CREATE INDEX ix_findings_review ON findings (review_id, withheld);
CREATE INDEX ix_findings_subject ON findings (project_id, subject);
CREATE INDEX ix_findings_time ON findings (project_id, is_latest, created_at, id, outcome, severity, family, withheld);
CREATE INDEX ix_findings_all ON findings (is_latest, created_at, id, project_id, outcome, severity, family, withheld);
CREATE INDEX ix_scores_time ON scores (project_id, created_at, subject, position, outcome, severity, family);
CREATE INDEX ix_scores_all ON scores (created_at, subject, position, project_id, outcome, severity, family);
CREATE INDEX ix_scores_subject ON scores (project_id, subject, created_at, position, outcome, severity, family);
CREATE INDEX ix_scores_days ON scores (project_id, day, outcome, created_at, endorsed, commented, background);
CREATE INDEX ix_scores_all_days ON scores (day, outcome, project_id, created_at, endorsed, commented, background);
CREATE INDEX ix_scores_rules ON scores (project_id, family, outcome, created_at, endorsed, commented, background);
CREATE INDEX ix_scores_fixes ON scores (seconds_to_fix, project_id, created_at);
CREATE INDEX ix_deliveries_time ON deliveries (received_at, guid);
CREATE INDEX ix_deliveries_pull ON deliveries (repository_id, received_at, guid, number);
CREATE INDEX ix_analyses_user ON analyses (user_id, created_at);
CREATE INDEX ix_analyses_parent_id ON analyses (parent_id);
CREATE INDEX ix_analyses_expires_at ON analyses (expires_at);
CREATE INDEX ix_analyses_due ON analyses (state, run_at);
CREATE INDEX ix_analyses_repository_id ON analyses (repository_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('users',1);
COMMIT;
