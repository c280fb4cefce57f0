from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("trust", "0005_stored_history")]

    operations = [migrations.DeleteModel(name="Partnership")]
