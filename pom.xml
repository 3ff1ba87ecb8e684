<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.github.coreml4j</groupId>
  <artifactId>coreml4j</artifactId>
  <version>0.1.0-SNAPSHOT</version>

  <name>coreml4j</name>
  <description>Runs Core ML models from Java, on any machine.</description>
  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>
  <url>https://github.com/coreml4j</url>
  <developers>
    <developer>
      <id>coreml4j</id>
      <name>The coreml4j contributors</name>
    </developer>
  </developers>

  <properties>
    <maven.compiler.release>25</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- The date of every entry in the jars, so that a build can be repeated byte for byte. -->
    <project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>
    <bridge.sources>${project.build.directory}/generated-sources/javacpp</bridge.sources>
    <native.directory>${project.build.directory}/native</native.directory>
    <!-- The dnnl preset of JavaCPP 1.5.14 depends on an opencl preset that cannot be resolved. -->
    <dnnl.version>3.11-${javacpp.version}</dnnl.version>
    <javacpp.version>1.5.13</javacpp.version>
    <jmh.version>1.37</jmh.version>
    <!-- From 1.29, ONNX Runtime sends telemetry and stores a device identifier by default. -->
    <onnxruntime.version>1.28.0</onnxruntime.version>
    <!-- Generated code needs a runtime at least as new, and Spark 4.3 imposes this one on its jobs. -->
    <protoc.version>4.33.5</protoc.version>
    <!-- Compiled against 4.37, that code calls methods that Spark's and Spring Boot's runtimes lack. -->
    <protobuf.version>4.36.2</protobuf.version>
    <slf4j.version>2.0.20</slf4j.version>
    <spring-boot.version>4.2.1</spring-boot.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>6.1.3</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>${protobuf.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.15.0</version>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
    </dependency>
    <!-- Not javacpp-platform, which Maven 3.10 cannot resolve with -Djavacpp.platform. -->
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>linux-arm64</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>macosx-arm64</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>macosx-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>javacpp</artifactId>
      <version>${javacpp.version}</version>
      <classifier>windows-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>com.microsoft.onnxruntime</groupId>
      <artifactId>onnxruntime</artifactId>
      <version>${onnxruntime.version}</version>
    </dependency>
    <!-- ImageIO finds this plugin by itself. An application that reads no WebP can exclude it. -->
    <dependency>
      <groupId>com.twelvemonkeys.imageio</groupId>
      <artifactId>imageio-webp</artifactId>
      <version>3.15.3</version>
      <scope>runtime</scope>
    </dependency>

    <!-- Without these, ONNX Runtime runs whole models. coreml4j-platform brings them. -->
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>dnnl</artifactId>
      <version>${dnnl.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>dnnl</artifactId>
      <version>${dnnl.version}</version>
      <classifier>linux-x86_64</classifier>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>

    <!-- Only the OpenCL driver uses this. -->
    <dependency>
      <groupId>org.bytedeco</groupId>
      <artifactId>opencl-platform</artifactId>
      <version>3.0-${javacpp.version}</version>
      <optional>true</optional>
    </dependency>

    <!-- Only the command line uses these. -->
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>de.siegmar</groupId>
      <artifactId>fastcsv</artifactId>
      <version>4.4.1</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>

    <!-- Only the package "spring" uses these, and the application brings its own. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
      <version>${spring-boot.version}</version>
      <scope>provided</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-health</artifactId>
      <version>${spring-boot.version}</version>
      <scope>provided</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <version>1.18.1</version>
      <scope>provided</scope>
      <optional>true</optional>
    </dependency>
    <!-- Spring's Health has these annotations, and javac warns if it cannot read them. -->
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-annotations</artifactId>
      <version>2.23</version>
      <scope>provided</scope>
      <optional>true</optional>
    </dependency>

    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-test</artifactId>
      <version>${spring-boot.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
    <!-- From 1.10, jqwik's terms exclude AI coding agents, and it prints instructions aimed at them. -->
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <version>1.9.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.8.0</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <requireJavaVersion>
                  <version>${maven.compiler.release}</version>
                </requireJavaVersion>
                <requireMavenVersion>
                  <version>3.10</version>
                </requireMavenVersion>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>io.github.ascopes</groupId>
        <artifactId>protobuf-maven-plugin</artifactId>
        <version>5.1.14</version>
        <configuration>
          <protoc>${protoc.version}</protoc>
          <sourceDirectories>
            <sourceDirectory>${project.basedir}/src/main/proto</sourceDirectory>
          </sourceDirectories>
          <ignoreProjectDependencies>true</ignoreProjectDependencies>
          <embedSourcesInClassOutputs>false</embedSourcesInClassOutputs>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>generate</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <!-- JavaCPP writes a class from each bridge's C headers. Its own plugin would do so on every
           build, and everything would be compiled again. -->
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>parse-bridge-headers</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target xmlns:unless="ant:unless">
                <macrodef name="parse">
                  <attribute name="headers"/>
                  <attribute name="part"/>
                  <attribute name="bridge"/>
                  <sequential>
                    <local name="current"/>
                    <local name="folder"/>
                    <property name="folder" value="io/github/coreml4j/@{part}/bridge"/>
                    <property name="preset" location="${project.build.directory}/preset"/>
                    <uptodate property="current" targetfile="${bridge.sources}/${folder}/@{bridge}Bridge.java">
                      <srcfiles dir="@{headers}"/>
                      <srcfiles dir="src/main/java/${folder}"/>
                    </uptodate>
                    <sequential unless:set="current">
                      <mkdir dir="${preset}"/>
                      <javac srcdir="src/main/java" includes="${folder}/@{bridge}Preset.java" sourcepath=""
                             destdir="${preset}" classpath="${org.bytedeco:javacpp:jar}"
                             includeantruntime="false"/>
                      <java jar="${org.bytedeco:javacpp:jar}" fork="true" failonerror="true">
                        <arg value="-cp"/>
                        <arg value="${preset}"/>
                        <arg value="-d"/>
                        <arg value="${bridge.sources}"/>
                        <arg value="-Dplatform.includepath=${project.basedir}/@{headers}"/>
                        <arg line="-nogenerate io.github.coreml4j.@{part}.bridge.@{bridge}Preset"/>
                      </java>
                      <!-- A function that makes a handle gets an overload with a raw type. -->
                      <replace file="${bridge.sources}/${folder}/@{bridge}Bridge.java"
                               token="public class @{bridge}Bridge "
                               value='@SuppressWarnings("rawtypes") public class @{bridge}Bridge '/>
                    </sequential>
                  </sequential>
                </macrodef>
                <parse headers="src/main/objc/coreml/include" part="coreml" bridge="CoreMl"/>
                <parse headers="src/main/c/include" part="device" bridge="Gpu"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.9.1</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>${bridge.sources}</sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-resources-plugin</artifactId>
        <version>3.5.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.16.0</version>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <useModulePath>false</useModulePath>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>org.openjdk.jmh</groupId>
                  <artifactId>jmh-generator-annprocess</artifactId>
                  <version>${jmh.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <version>3.7.0</version>
        <configuration>
          <useModulePath>false</useModulePath>
          <argLine>--enable-native-access=ALL-UNNAMED</argLine>
          <trimStackTrace>false</trimStackTrace>
          <environmentVariables>
            <ORT_DISABLE_TELEMETRY>1</ORT_DISABLE_TELEMETRY>
          </environmentVariables>
          <systemPropertyVariables>
            <coreml4j.cache>${project.build.directory}/cache</coreml4j.cache>
            <org.slf4j.simpleLogger.defaultLogLevel>warn</org.slf4j.simpleLogger.defaultLogLevel>
          </systemPropertyVariables>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <version>3.5.1</version>
        <executions>
          <execution>
            <id>default-jar</id>
            <configuration>
              <excludes>**/macosx-*/**,**/linux-*/**</excludes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <version>3.2.0</version>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <version>3.11.0</version>
      </plugin>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <java>
            <includes>
              <include>src/*/java/**/*.java</include>
              <include>platform/src/**/*.java</include>
              <include>examples/*/src/**/*.java</include>
            </includes>
            <googleJavaFormat>
              <version>2.0.0</version>
            </googleJavaFormat>
            <removeUnusedImports/>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- This JVM's native libraries lie among the classes, for the tests and the command line. -->
    <profile>
      <id>unix</id>
      <activation>
        <os>
          <family>unix</family>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <executions>
              <execution>
                <id>build-native-library</id>
                <phase>compile</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <exec executable="${project.basedir}/src/main/native/own"
                          failonerror="true" logError="true">
                      <env key="JAVA_HOME" value="${java.home}"/>
                      <arg value="${os.arch}"/>
                      <arg pathref="maven.compile.classpath"/>
                      <arg file="${native.directory}"/>
                      <arg file="${project.build.outputDirectory}"/>
                    </exec>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- ONNX Runtime has no library for Intel Macs, so only Core ML's tests run there. -->
    <profile>
      <id>intel-mac</id>
      <activation>
        <os>
          <family>mac</family>
          <arch>x86_64</arch>
        </os>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <includes>**/coreml/**/*Test.java,**/CoreMl*Test.java</includes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- bin/install and bin/test turn this on. It leaves out a jar whose tools are missing. -->
    <profile>
      <id>classifiers</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-antrun-plugin</artifactId>
            <executions>
              <execution>
                <id>build-classifiers</id>
                <phase>prepare-package</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <exec executable="${project.basedir}/src/main/native/classifiers"
                          failonerror="true" logError="true">
                      <env key="JAVA_HOME" value="${java.home}"/>
                      <arg pathref="maven.compile.classpath"/>
                      <arg file="${native.directory}"/>
                    </exec>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <configuration>
              <skipIfEmpty>true</skipIfEmpty>
            </configuration>
            <executions>
              <execution>
                <id>macosx-arm64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>macosx-arm64</classifier>
                  <classesDirectory>${native.directory}/macosx-arm64</classesDirectory>
                </configuration>
              </execution>
              <execution>
                <id>macosx-x86_64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>macosx-x86_64</classifier>
                  <classesDirectory>${native.directory}/macosx-x86_64</classesDirectory>
                </configuration>
              </execution>
              <execution>
                <id>linux-arm64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>linux-arm64</classifier>
                  <classesDirectory>${native.directory}/linux-arm64</classesDirectory>
                </configuration>
              </execution>
              <execution>
                <id>linux-x86_64</id>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <classifier>linux-x86_64</classifier>
                  <classesDirectory>${native.directory}/linux-x86_64</classesDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Adds the sources, the Javadoc and the command line's archive, which takes in the classifiers. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <version>3.5.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <version>3.12.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <excludePackageNames>*.bridge,*.proto</excludePackageNames>
                  <doclint>all,-missing</doclint>
                  <notimestamp>true</notimestamp>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <version>3.8.0</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>src/main/archive/cli.xml</descriptors>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- bin/test turns this on. It is off by default so that a first build is quick. -->
    <profile>
      <id>lint</id>
      <properties>
        <!-- The compiler stops at the first warning. Set this to false to see them all. -->
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
        <errorprone.flags>-Xplugin:ErrorProne -XepExcludedPaths:.*/generated-(test-)?sources/.*</errorprone.flags>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:all,-classfile,-processing,-requires-automatic,-try</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.54.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.flags} -Xep:NullAway:ERROR -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.flags} -Xep:NullAway:OFF -XepOpt:NullAway:OnlyNullMarked=true</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
