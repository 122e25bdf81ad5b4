// Loads, runs and unloads classes that differ only in name, so each one's code and metadata take the place of another's.
// Usage: java Reuse CLASSES MILLISECONDS_EACH
// Right answer: `even` calls only into classes with an even number, Work0000 and so on, and `odd` into the others.
import java.nio.charset.StandardCharsets;

public class Reuse extends ClassLoader {
    static void even(Runnable work, long end) { while (System.nanoTime() < end) work.run(); }
    static void odd(Runnable work, long end) { while (System.nanoTime() < end) work.run(); }

    Runnable load(String template, int number) throws Exception {
        byte[] bytes = template.replace("WorkNNNN", "Work" + Integer.toString(10000 + number).substring(1))
                           .getBytes(StandardCharsets.ISO_8859_1);
        var constructor = defineClass(null, bytes, 0, bytes.length).getDeclaredConstructor();
        constructor.setAccessible(true);
        return (Runnable) constructor.newInstance();
    }

    static void run(String template, int number, long time) throws Exception {
        Runnable work = new Reuse().load(template, number);
        if (number % 2 == 0) even(work, System.nanoTime() + time);
        else odd(work, System.nanoTime() + time);
    }

    public static void main(String[] args) throws Exception {
        byte[] template = Reuse.class.getResourceAsStream("WorkNNNN.class").readAllBytes();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            run(new String(template, StandardCharsets.ISO_8859_1), i, Long.parseLong(args[1]) * 1000000);
            System.gc();
        }
    }
}

class WorkNNNN implements Runnable {
    long sink = 1;
    void leaf() { for (int i = 0; i < 1000; i++) sink = sink * 31 + (sink >>> 7) + i; }
    public void run() { leaf(); }
}
