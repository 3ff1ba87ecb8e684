<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>com.example</groupId>
  <artifactId>frames</artifactId>
  <version>1</version>

  <dependencies>
    <dependency>
      <groupId>io.github.coreml4j</groupId>
      <artifactId>coreml4j-platform</artifactId>
      <version>0.1.0-SNAPSHOT</version>
    </dependency>

    <!-- Only OpenCL needs this. -->
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>opencl-platform</artifactId>
      <version>3.0-1.5.13</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
    </plugins>
  </build>
</project>
