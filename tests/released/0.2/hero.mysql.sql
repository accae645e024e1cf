CREATE TABLE `_xmldef` (
  `steps_done` bigint(20) NOT NULL,
  `record` longtext DEFAULT NULL,
  PRIMARY KEY (`steps_done`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `_xmldef` VALUES
(0,'{\"format\":2,\"catalog\":{\"tables\":[{\"name\":\"hero\",\"spelling\":\"Hero\",\"columns\":[{\"name\":\"name\",\"spelling\":\"name\",\"form\":{\"text\":8},\"native\":\"indexed_text\",\"index\":{\"name\":\"hero_by_name\",\"is_unique\":true}},{\"name\":\"slogan\",\"spelling\":\"slogan\",\"renamed_from\":[\"motto\"],\"timeline\":[[0,\"motto\"],[1,\"slogan\"]],\"form\":{\"text\":8},\"native\":\"text\"},{\"name\":\"code\",\"spelling\":\"code\",\"form\":{\"byte_string\":null},\"native\":\"bytes\",\"index\":{\"name\":\"hero_by_code\",\"is_unique\":false}},{\"name\":\"score\",\"spelling\":\"score\",\"form\":\"double\",\"native\":\"indexed_real\",\"index\":{\"name\":\"hero_by_score\",\"is_unique\":true}},{\"name\":\"exact\",\"spelling\":\"exact\",\"form\":\"double\",\"native\":\"double\"},{\"name\":\"ratio\",\"spelling\":\"ratio\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"big\",\"spelling\":\"big\",\"form\":{\"integer\":[0,18446744073709551615]},\"native\":\"unsigned\"},{\"name\":\"bag\",\"spelling\":\"bag\",\"timeline\":[[1,\"bag\"]],\"form\":{\"list\":[{\"dict\":[[{\"name\":\"id\",\"spelling\":\"id\",\"form\":{\"integer\":[0,4294967295]}}],false]},null]},\"native\":\"json\"},{\"name\":\"xp\",\"spelling\":\"xp\",\"timeline\":[[2,\"xp\"]],\"form\":{\"integer\":[0,4294967295]},\"native\":\"integer\"},{\"name\":\"_node\",\"spelling\":\"<node>\",\"timeline\":[[1,\"<node>\"]],\"form\":{\"text\":null},\"native\":\"text\"}],\"stamp\":3}],\"history\":{\"migration\":2,\"schemas\":[{\"tables_hash\":\"dd7c5566f9a44083\",\"root_hash\":null,\"migration\":0},{\"tables_hash\":\"00bc3d01069d4501\",\"root_hash\":\"69678af07be380394dfa59b6eb2bdb5084e88bffb5ebb9bf19e3e35c20ab9a81\",\"migration\":1},{\"tables_hash\":\"5772c5f80d9465fe\",\"root_hash\":\"d92af9992f290980239e08e55ffeff3e1e2b25aafc1748426135e65eac04862a\",\"migration\":2}]},\"last_stamp\":3}}');
CREATE TABLE `_xmldef_commits` (
  `writer` bigint(20) NOT NULL,
  `number` bigint(20) NOT NULL,
  `written_at` bigint(20) NOT NULL,
  PRIMARY KEY (`writer`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `_xmldef_commits` VALUES
(8066355422208121534,1,1798600704);
CREATE TABLE `_xmldef_fence` (
  `stamp` bigint(20) NOT NULL,
  `is_migrating` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`stamp`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `_xmldef_fence` VALUES
(3,0);
CREATE TABLE `hero` (
  `_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `_version` bigint(20) NOT NULL DEFAULT 0,
  `_written_by` bigint(20) NOT NULL DEFAULT 0,
  `name` longblob DEFAULT NULL,
  `slogan` longtext DEFAULT NULL,
  `code` longblob DEFAULT NULL,
  `score` double DEFAULT NULL,
  `exact` double DEFAULT NULL,
  `ratio` double DEFAULT NULL,
  `big` bigint(20) unsigned DEFAULT NULL,
  `name$sha` binary(32) GENERATED ALWAYS AS (unhex(sha2(`name`,256))) STORED,
  `score$odd` tinyint(4) NOT NULL DEFAULT 0,
  `exact$odd` tinyint(4) NOT NULL DEFAULT 0,
  `bag` longtext DEFAULT NULL,
  `xp` bigint(20) DEFAULT NULL,
  PRIMARY KEY (`_id`),
  UNIQUE KEY `hero_by_score` (`score`,`score$odd`),
  UNIQUE KEY `hero_by_name` (`name`(255),`name$sha`),
  KEY `hero_by_code` (`code`(255))
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `hero` VALUES
(1,0,7780543828491467583,0x616E6E,'\"a\"',0x78,-5e-324,1.7976931348623157e308,-5e-324,18446744073709551615,DEFAULT,0,0,'[]',0),
(2,0,2646186979122389175,0x01226222091F,'plain',0x78,1.5,5e-324,0.5,7,DEFAULT,0,0,'[]',0),
(3,0,8066355422208121534,0x610062,'longer than eight',0x79,5e-324,-5e-324,-1.7976931348623157e308,1,DEFAULT,1,1,'[{\"id\":7}]',9);
ALTER TABLE `hero` ADD COLUMN `_node` longtext;
