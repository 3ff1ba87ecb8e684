package io.github.coreml4j.device.opencl;

import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_SINGLE_FP_CONFIG;
import static org.bytedeco.opencl.global.OpenCL.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
import static org.bytedeco.opencl.global.OpenCL.CL_INVALID_KERNEL_NAME;
import static org.bytedeco.opencl.global.OpenCL.CL_KERNEL_ARG_ADDRESS_LOCAL;
import static org.bytedeco.opencl.global.OpenCL.CL_KERNEL_ARG_ADDRESS_QUALIFIER;
import static org.bytedeco.opencl.global.OpenCL.CL_KERNEL_ARG_TYPE_NAME;
import static org.bytedeco.opencl.global.OpenCL.CL_KERNEL_NUM_ARGS;
import static org.bytedeco.opencl.global.OpenCL.CL_KERNEL_WORK_GROUP_SIZE;
import static org.bytedeco.opencl.global.OpenCL.CL_PROGRAM_BUILD_LOG;
import static org.bytedeco.opencl.global.OpenCL.CL_SUCCESS;
import static org.bytedeco.opencl.global.OpenCL.clBuildProgram;
import static org.bytedeco.opencl.global.OpenCL.clCreateKernel;
import static org.bytedeco.opencl.global.OpenCL.clCreateProgramWithSource;
import static org.bytedeco.opencl.global.OpenCL.clGetKernelArgInfo;
import static org.bytedeco.opencl.global.OpenCL.clGetKernelInfo;
import static org.bytedeco.opencl.global.OpenCL.clGetKernelWorkGroupInfo;
import static org.bytedeco.opencl.global.OpenCL.clGetProgramBuildInfo;
import static org.bytedeco.opencl.global.OpenCL.clReleaseKernel;
import static org.bytedeco.opencl.global.OpenCL.clReleaseProgram;

import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.KernelSource.Parameter;
import io.github.coreml4j.device.driver.DriverKernel;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.bytedeco.opencl._cl_context;
import org.bytedeco.opencl._cl_device_id;
import org.bytedeco.opencl._cl_kernel;
import org.bytedeco.opencl._cl_program;

/** A kernel. Its arguments are its state, so a dispatch locks it. */
record OpenClKernel(_cl_kernel handle, int maxGroupSize) implements DriverKernel {

  static _cl_program build(_cl_context context, _cl_device_id device, KernelSource source) {
    byte[] text = (source.text() + '\0').getBytes(StandardCharsets.UTF_8);
    _cl_program program =
        Calls.create(
            "clCreateProgramWithSource",
            code -> clCreateProgramWithSource(context, 1, text, null, code));
    try {
      build(program, device, source.name());
      return program;
    } catch (RuntimeException e) {
      clReleaseProgram(program);
      throw e;
    }
  }

  /** By default a quotient may be off by enough to make 6 / 3 less than 2. */
  private static String options(_cl_device_id device) {
    long abilities = Platforms.number(device, CL_DEVICE_SINGLE_FP_CONFIG, Long.BYTES);
    boolean rounds = (abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    return "-cl-kernel-arg-info" + (rounds ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
  }

  private static void build(_cl_program program, _cl_device_id device, String name) {
    int code = clBuildProgram(program, 0, (_cl_device_id) null, options(device), null, null);
    if (code != CL_SUCCESS) {
      String log =
          Calls.text(
              "clGetProgramBuildInfo",
              (bytes, value, needed) ->
                  clGetProgramBuildInfo(
                      program, device, CL_PROGRAM_BUILD_LOG, bytes, value, needed));
      throw new DeviceException(
          Calls.kind(code),
          code,
          "Kernel " + name + " does not compile:\n" + log + PoclCache.advice());
    }
  }

  static OpenClKernel find(_cl_program program, _cl_device_id device, KernelSource source) {
    int[] code = new int[1];
    _cl_kernel kernel = clCreateKernel(program, source.name(), code);
    if (code[0] == CL_INVALID_KERNEL_NAME) {
      throw new DeviceException(
          Kind.INVALID_ARGUMENT, code[0], "The source has no kernel " + source.name() + ".");
    }
    Calls.check("clCreateKernel", code[0]);
    try {
      requireParameters(kernel, source);
      Calls.Query groupSize =
          (bytes, value, needed) ->
              clGetKernelWorkGroupInfo(
                  kernel, device, CL_KERNEL_WORK_GROUP_SIZE, bytes, value, needed);
      return new OpenClKernel(
          kernel, (int) Calls.number("clGetKernelWorkGroupInfo", Long.BYTES, groupSize));
    } catch (RuntimeException e) {
      clReleaseKernel(kernel);
      throw e;
    }
  }

  /** OpenCL would take a long for a buffer's handle, and follow it. */
  private static void requireParameters(_cl_kernel kernel, KernelSource source) {
    long count =
        Calls.number(
            "clGetKernelInfo",
            Integer.BYTES,
            (bytes, value, needed) ->
                clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, bytes, value, needed));
    List<String> declared =
        IntStream.range(0, (int) count).mapToObj(index -> parameter(kernel, index)).toList();
    if (!declared.equals(source.parameters().stream().map(Parameter::name).toList())) {
      throw new DeviceException(
          Kind.INVALID_ARGUMENT,
          "Kernel %s declares the parameters %s, but its KernelSource has %s."
              .formatted(source.name(), declared, source.parameters()));
    }
  }

  private static String parameter(_cl_kernel kernel, int index) {
    IntFunction<Calls.Query> property =
        name ->
            (bytes, value, needed) -> clGetKernelArgInfo(kernel, index, name, bytes, value, needed);
    String type = Calls.text("clGetKernelArgInfo", property.apply(CL_KERNEL_ARG_TYPE_NAME));
    long space =
        Calls.number(
            "clGetKernelArgInfo", Integer.BYTES, property.apply(CL_KERNEL_ARG_ADDRESS_QUALIFIER));
    return type.endsWith("*") && space != CL_KERNEL_ARG_ADDRESS_LOCAL
        ? Parameter.BUFFER.name()
        : type.replaceFirst("^u(nsigned )?", "").toUpperCase(Locale.ROOT);
  }

  @Override
  public void close() {
    Calls.check("clReleaseKernel", clReleaseKernel(handle));
  }
}
