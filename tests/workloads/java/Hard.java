// Each way that a Java stack can be hard to follow, in turn. Usage: java Hard MILLISECONDS_EACH LIBRARY [PART...]
// Right answer: every stack of the main thread reaches main, and holds only calls that this file makes.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.ThreadFactory;

public class Hard {
    static long sink, crashTime;
    static volatile boolean done;

    static void spin(int n) {
        long s = sink;
        for (int i = 0; i < n; i++) s = s * 31 + (s >>> 7) + i; // the hot line
        sink = s;
    }

    // Tiny methods that cannot be inlined: most samples fall in prologues, epilogues and dispatch stubs.
    interface Shape { int sides(); }
    static class Triangle implements Shape { public int sides() { return 3; } }
    static class Square implements Shape { public int sides() { return 4; } }
    static class Pentagon implements Shape { public int sides() { return 5; } }
    static final Shape[] SHAPES = {new Triangle(), new Square(), new Pentagon()};
    static void dispatch() { for (int i = 0; i < 3000; i++) sink += SHAPES[i % 3].sides(); }

    static void fail(int depth) { if (depth == 0) throw new IllegalStateException(); fail(depth - 1); }
    static void exceptions() { try { fail(5); } catch (IllegalStateException e) { sink++; } }

    static final long[] FROM = new long[4000], TO = new long[4000];
    static int length = FROM.length;
    static void copy() { System.arraycopy(FROM, 0, TO, 0, length); }

    static MethodHandle handle;
    static void handled(int n) { spin(n); }
    static void handles() throws Throwable { for (int i = 0; i < 100; i++) handle.invokeExact(20); }

    static native void down(boolean crash);
    static void up() { spin(3000); }
    static void jni(boolean crash) { down(crash); }

    // Loading Rival voids the code of `waiting`, which assumed that Only has no subclass, while it is on the stack.
    static class Only { int get() { return 1; } }
    static class Rival extends Only { int get() { return 2; } }
    static Only only = new Only();
    static Runnable[] tasks = {() -> sink++, () -> sink--, () -> sink ^= 1};
    static void waiting(Runnable task) { task.run(); sink += only.get(); }
    static void deoptimized(long time) throws Throwable {
        for (long end = cpu() + time; cpu() < end;)
            for (int i = 0; i < 30000; i++) waiting(tasks[i % 3]);
        waiting(() -> afterwards(time));
    }
    static void afterwards(long time) {
        try {
            Class.forName("Hard$Rival");
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
        for (long end = cpu() + time; cpu() < end;) spin(100000);
    }

    static void descend(int depth) { if (depth == 0) spin(300000); else descend(depth - 1); }
    static void deep() { descend(1000); }

    static void nap() throws InterruptedException { Thread.sleep(200); }

    static void listen() throws Exception { System.out.println("ready"); System.in.read(); }

    static void yielding(int depth) {
        if (depth > 0) yielding(depth - 1);
        else while (!done) { spin(30000); Thread.yield(); }
    }
    static void virtual(long time) throws Throwable {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Object factory = Class.forName("java.lang.Thread$Builder").getMethod("factory").invoke(builder);
        Thread thread = ((ThreadFactory) factory).newThread(() -> yielding(20));
        thread.start();
        Thread.sleep(time / 1000000);
        done = true;
        thread.join();
    }

    static long cpu() { return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime(); }

    static void once(String part) throws Throwable {
        switch (part) {
            case "dispatch" -> dispatch();
            case "exceptions" -> exceptions();
            case "copy" -> copy();
            case "handles" -> handles();
            case "jni" -> jni(false);
            case "deep" -> deep();
            case "crash" -> jni(cpu() > crashTime);
            default -> throw new IllegalArgumentException(part);
        }
    }

    public static void main(String[] args) throws Throwable {
        long time = Long.parseLong(args[0]) * 1000000;
        crashTime = cpu() + time / 2;
        System.load(args[1]);
        handle = MethodHandles.lookup().findStatic(Hard.class, "handled", MethodType.methodType(void.class, int.class));
        for (String part : List.of(args).subList(2, args.length)) {
            if (part.equals("deoptimized")) deoptimized(time);
            else if (part.equals("listen")) listen();
            else if (part.equals("nap")) nap();
            else if (part.equals("virtual")) virtual(time);
            else for (long end = cpu() + time; cpu() < end;) for (int i = 0; i < 50; i++) once(part);
        }
    }
}
