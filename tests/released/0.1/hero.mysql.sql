CREATE TABLE `_xmldef` (
  `steps_done` bigint(20) NOT NULL,
  `record` longtext DEFAULT NULL,
  PRIMARY KEY (`steps_done`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `_xmldef` VALUES
(0,'{\"format\":1,\"catalog\":{\"tables\":[{\"name\":\"hero\",\"spelling\":\"Hero\",\"columns\":[{\"name\":\"name\",\"spelling\":\"name\",\"form\":{\"text\":8},\"native\":{\"indexed_text\":8},\"index\":{\"name\":\"hero_by_name\",\"is_unique\":true}},{\"name\":\"motto\",\"spelling\":\"motto\",\"form\":{\"text\":8},\"native\":{\"text\":8}},{\"name\":\"code\",\"spelling\":\"code\",\"form\":{\"byte_string\":null},\"native\":\"indexed_bytes\",\"index\":{\"name\":\"hero_by_code\",\"is_unique\":false}},{\"name\":\"score\",\"spelling\":\"score\",\"form\":\"double\",\"native\":\"real\",\"index\":{\"name\":\"hero_by_score\",\"is_unique\":true}},{\"name\":\"exact\",\"spelling\":\"exact\",\"form\":\"double\",\"native\":\"real\"},{\"name\":\"ratio\",\"spelling\":\"ratio\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"big\",\"spelling\":\"big\",\"form\":{\"integer\":[0,18446744073709551615]},\"native\":\"unsigned\"}]}]},\"steps\":[]}');
CREATE TABLE `hero` (
  `_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `_version` bigint(20) NOT NULL DEFAULT 0,
  `_writer` bigint(20) NOT NULL DEFAULT 0,
  `name` varbinary(2000) DEFAULT NULL,
  `motto` varchar(8) DEFAULT NULL,
  `code` varbinary(2000) DEFAULT NULL,
  `score` double DEFAULT NULL,
  `exact` double DEFAULT NULL,
  `ratio` double DEFAULT NULL,
  `big` bigint(20) unsigned DEFAULT NULL,
  PRIMARY KEY (`_id`),
  UNIQUE KEY `hero_by_name` (`name`),
  UNIQUE KEY `hero_by_score` (`score`),
  KEY `hero_by_code` (`code`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `hero` VALUES
(1,0,7780543828491467583,0x616E6E,'\"a\"',0x78,-5e-324,1.7976931348623157e308,-5e-324,18446744073709551615),
(2,0,2646186979122389175,0x01226222091F,'plain',0x78,1.5,5e-324,0.5,7);
