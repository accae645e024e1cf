CREATE TABLE `_xmldef` (
  `steps_done` bigint(20) NOT NULL,
  `record` longtext DEFAULT NULL,
  PRIMARY KEY (`steps_done`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `_xmldef` VALUES
(0,'{\"format\":1,\"catalog\":{\"tables\":[{\"name\":\"avatar\",\"spelling\":\"Avatar\",\"columns\":[{\"name\":\"name\",\"spelling\":\"name\",\"form\":{\"text\":24},\"native\":{\"indexed_text\":24},\"index\":{\"name\":\"avatar_by_name\",\"is_unique\":true}},{\"name\":\"level\",\"spelling\":\"level\",\"form\":{\"integer\":[0,65535]},\"native\":\"integer\"},{\"name\":\"bag\",\"spelling\":\"bag\",\"form\":{\"list\":[{\"dict\":[[{\"name\":\"name\",\"spelling\":\"name\",\"form\":{\"text\":null}},{\"name\":\"count\",\"spelling\":\"count\",\"form\":{\"integer\":[0,65535]}}],false]},null]},\"native\":\"json\"},{\"name\":\"gold\",\"spelling\":\"gold\",\"form\":{\"integer\":[0,4294967295]},\"native\":\"integer\"},{\"name\":\"combat_power\",\"spelling\":\"combat.power\",\"form\":{\"integer\":[0,65535]},\"native\":\"integer\"},{\"name\":\"_position_x\",\"spelling\":\"<position_x>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_position_y\",\"spelling\":\"<position_y>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_position_z\",\"spelling\":\"<position_z>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_yaw\",\"spelling\":\"<yaw>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_pitch\",\"spelling\":\"<pitch>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_roll\",\"spelling\":\"<roll>\",\"form\":\"float\",\"native\":\"real\"}]},{\"name\":\"monster\",\"spelling\":\"Monster\",\"columns\":[{\"name\":\"combat_power\",\"spelling\":\"combat.power\",\"form\":{\"integer\":[0,65535]},\"native\":\"integer\"},{\"name\":\"_position_x\",\"spelling\":\"<position_x>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_position_y\",\"spelling\":\"<position_y>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_position_z\",\"spelling\":\"<position_z>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_yaw\",\"spelling\":\"<yaw>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_pitch\",\"spelling\":\"<pitch>\",\"form\":\"float\",\"native\":\"real\"},{\"name\":\"_roll\",\"spelling\":\"<roll>\",\"form\":\"float\",\"native\":\"real\"}]}]},\"steps\":[]}');
CREATE TABLE `avatar` (
  `_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `_version` bigint(20) NOT NULL DEFAULT 0,
  `_writer` bigint(20) NOT NULL DEFAULT 0,
  `name` varbinary(2000) DEFAULT NULL,
  `level` bigint(20) DEFAULT NULL,
  `bag` longtext DEFAULT NULL,
  `gold` bigint(20) DEFAULT NULL,
  `combat_power` bigint(20) DEFAULT NULL,
  `_position_x` double DEFAULT NULL,
  `_position_y` double DEFAULT NULL,
  `_position_z` double DEFAULT NULL,
  `_yaw` double DEFAULT NULL,
  `_pitch` double DEFAULT NULL,
  `_roll` double DEFAULT NULL,
  PRIMARY KEY (`_id`),
  UNIQUE KEY `avatar_by_name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
INSERT INTO `avatar` VALUES
(1,1,-2746680888144708611,'bot1',1,'[{\"count\":1,\"name\":\"sword\"},{\"count\":1,\"name\":\"bread\"}]',10,10,4.921875,0,-4.40625,2.141265869140625,0,0),
(2,2,-8994324127441144745,'bot2',3,'[{\"count\":1,\"name\":\"sword\"},{\"count\":1,\"name\":\"shield\"}]',10,12,-6.421875,0,2.21875,-1.0436784029006958,0,0),
(3,2,-8527945249511687674,'bot3',2,'[{\"count\":1,\"name\":\"sword\"},{\"count\":1,\"name\":\"shield\"}]',10,11,3.828125,0,-1.46875,-0.29359912872314453,0,0);
CREATE TABLE `monster` (
  `_id` bigint(20) NOT NULL AUTO_INCREMENT,
  `_version` bigint(20) NOT NULL DEFAULT 0,
  `_writer` bigint(20) NOT NULL DEFAULT 0,
  `combat_power` bigint(20) DEFAULT NULL,
  `_position_x` double DEFAULT NULL,
  `_position_y` double DEFAULT NULL,
  `_position_z` double DEFAULT NULL,
  `_yaw` double DEFAULT NULL,
  `_pitch` double DEFAULT NULL,
  `_roll` double DEFAULT NULL,
  PRIMARY KEY (`_id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
